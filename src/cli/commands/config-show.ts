import { savedLogins } from "../calling/logins.ts";
import type { Flag, Invocation } from "../command.ts";
import type { Flags } from "../flags.ts";

const MASK = "***";

/** A service parameter may be a credential under any name, so only its name is shown. */
function shown({ name, secret }: Flag, value: string): string {
  if (!secret) return value.replace(/^(\w+:\/\/)?[^/]*@/, `$1${MASK}@`);
  return name === "svc-param" ? `${/^[\w-]+:/.exec(value)?.[0] ?? ""}${MASK}` : MASK;
}

function describe(flags: Flags, flag: Flag): { value: string | null; source: string } {
  const { values, source, file } = flags.setting(flag.name);
  const used = flag.repeats ? values : values.slice(-1);
  const value = flag.value ? used.map((one) => shown(flag, one)).join(", ") : String(flags.on(flag.name));
  const where = file ? ` ${file.path}` : source === "environment" ? ` ${flag.env}` : "";
  return { value: value || null, source: source + where };
}

/** `parley config show` */
export async function run({ flags, output }: Invocation): Promise<void> {
  const settings = flags.declared
    .filter(({ env }) => env)
    .map((flag) => [flag.name, describe(flags, flag)] as const);
  const files = flags.files.map(({ path }) => path);
  const logins = savedLogins().map(([path, { agent, flow }]) => ({ agent, flow, path }));
  output.result({ settings: Object.fromEntries(settings), files, logins }, () => {
    for (const [name, { value, source }] of settings) output.field(name, `${value ?? "unset"} (${source})`);
    for (const path of files) output.field("File", path);
    for (const { agent, flow, path } of logins) output.field("Login", `${agent} (${flow}, ${path})`);
  });
}
