// The script of the page in browser.test.ts.

import { connect } from "parley-a2a/client";

globalThis.book = async (url, options) => {
  globalThis.agent = await connect(url, options);
  const conversation = globalThis.agent.conversation();
  const said = [(await conversation.send("book")).question];
  for await (const text of conversation.stream("Mai 🚀").text()) said.push(text);
  return said;
};
