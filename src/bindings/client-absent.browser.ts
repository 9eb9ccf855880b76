// In a bundle for browsers this takes the place of the clients that need Node. The mapping `false` would do too, but
// bundlers make a CommonJS module of that, and add their code for loading one.

export {};
