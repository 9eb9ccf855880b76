import { render } from "preact";
import { App } from "./app.tsx";
import { watchSite } from "./state/site.ts";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/content.css";
import "./styles/conversation.css";
import "./styles/trace.css";
import "./styles/pages.css";

watchSite();
render(<App />, document.body);
