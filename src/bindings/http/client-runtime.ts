// In a bundle for browsers, client-runtime.browser.ts takes this file's place.

/** Whether the code runs on Node, or on a runtime that has its modules. */
export const ON_NODE: boolean = typeof process === "object" && process.versions?.node !== undefined;
