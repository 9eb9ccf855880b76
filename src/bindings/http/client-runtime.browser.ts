/** A constant, so that a bundler drops what only Node uses: `node:http`, gRPC and the cache of cards. */
export const ON_NODE = false;
