// Loads the packages that only some users need, and so install themselves.

const NOT_FOUND = /MODULE_NOT_FOUND/;

/**
 * Gives what `load` imports, as in `importPeer("ai@6", "agentTools", () => import("ai"))`. If the package
 * that `spec` names is not installed, the error says that `user` needs it, and gives the command that installs it.
 */
export async function importPeer<Module>(
  spec: string,
  user: string,
  load: () => Promise<Module>,
): Promise<Module> {
  try {
    return await load();
  } catch (cause) {
    const name = spec.replace(/(?!^)@.*/, "");
    // A package that is there, but lacks one of its own dependencies, is named in the path and not in quotes.
    const isMissing =
      cause instanceof Error &&
      "code" in cause &&
      NOT_FOUND.test(String(cause.code)) &&
      [`'${name}'`, `'${name}/`, `"${name}"`, `"${name}/`].some((quoted) => cause.message.includes(quoted));
    if (!isMissing) throw cause;
    throw new Error(`${user} needs the package "${name}". Install it with: npm install ${spec}`, { cause });
  }
}
