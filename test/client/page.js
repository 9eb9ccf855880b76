// The script of the page in browser.test.ts.

import { connect } from "parley-a2a/client";

globalThis.book = async (url, options) => {
  const agent = await connect(url, options);
  const conversation = agent.conversation();
  const said = [(await conversation.send("book")).question];
  for await (const text of conversation.stream("Mai 🚀").text()) said.push(text);
  return [...said, await agent.getTask({ id: "missing" }).catch(({ code }) => code)];
};
