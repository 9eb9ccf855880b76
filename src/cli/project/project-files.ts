// The files of the project that `parley init` writes.

import { manifest } from "../package.ts";

const AGENT = `import { defineAgent } from "parley-a2a";

export default defineAgent({
  name: "Greeter",
  description: "Asks for your name, and greets you",
  // Each task has its own memory, which is saved between turns.
  memory: { asked: false },
  // This runs once for each message on a task.
  run(task) {
    if (task.memory.asked) return \`Hello, \${task.text}!\`;
    task.memory.asked = true;
    return task.ask("What is your name?");
  },
});
`;

const TEST = `import { testAgent } from "parley-a2a/testing";
import { expect, onTestFinished, test } from "vitest";
import agent from "./agent.ts";

test("asks for a name, and greets it", async () => {
  const greeter = await testAgent(agent);
  onTestFinished(() => greeter.close());

  const asked = await greeter.send("Hi");
  expect(asked.question).toBe("What is your name?");

  const greeted = await asked.answer("Ada");
  expect(greeted.text).toBe("Hello, Ada!");
});
`;

const readme = (name: string, archive: string): string => `# ${name}

An A2A agent, built with Parley. It is in \`agent.ts\`.

\`\`\`sh
npm install
npm test       # checks the types, and runs agent.test.ts
npm run dev    # serves the agent, and reloads it as you edit
npm start      # serves it at http://127.0.0.1:8080, with its tasks in .parley/
\`\`\`

While it runs, talk to it with \`npx parley chat -a localhost:8080\`.

Parley is installed from \`${archive}\`. Keep that file with the project.
`;

const COMPILER_OPTIONS = {
  target: "es2023",
  module: "nodenext",
  types: ["node"],
  strict: true,
  noEmit: true,
  allowImportingTsExtensions: true,
  skipLibCheck: true,
};

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Each file's text, by its name. `archive` is the path in the project of Parley's own package. */
export function projectFiles(name: string, archive: string): Record<string, string> {
  const { name: parley, engines, devDependencies } = manifest();
  const tools = ["@types/node", "typescript", "vitest"].map((tool) => [tool, devDependencies[tool]]);
  return {
    "agent.ts": AGENT,
    "agent.test.ts": TEST,
    "package.json": json({
      name,
      private: true,
      type: "module",
      engines,
      scripts: { dev: "parley dev agent.ts", start: "parley serve agent.ts", test: "tsc && vitest run" },
      dependencies: { [parley]: `file:${archive}` },
      devDependencies: Object.fromEntries(tools),
    }),
    "tsconfig.json": json({ compilerOptions: COMPILER_OPTIONS }),
    "README.md": readme(name, archive),
    ".gitignore": "node_modules\n.parley\n.env\nsigning-key.json\n",
  };
}
