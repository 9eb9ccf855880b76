// A bare HTTP/1.1 connection. The load must cost less than the server that it measures, and Node's client does not.

import { connect, type Socket } from "node:net";

/** One keep-alive connection, with one request at a time. */
export class Connection {
  readonly #socket: Socket;
  readonly #headers: string;
  #unread = "";
  #body = "";
  /** The bytes of the body that are still to come, once the head has been read. */
  #expected: number | "chunks" | undefined;
  #waiting: { resolve(body: string): void; reject(error: Error): void; onOpen?(): void } | undefined;

  constructor(url: string, headers: Readonly<Record<string, string>> = { "a2a-version": "1.0" }) {
    const { hostname, port, host } = new URL(url);
    const all = { host, "content-type": "application/json", ...headers };
    this.#headers = Object.entries(all)
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join("");
    this.#socket = connect({ host: hostname, port: Number(port), noDelay: true }).setEncoding("latin1");
    this.#socket
      .on("data", (text: string) => this.#read(text))
      .on("error", (error) => this.#waiting?.reject(error));
    this.#socket.on("close", () => this.#waiting?.reject(new Error("The server closed the connection")));
  }

  /** Posts ASCII text, and resolves with the whole body. `onOpen` is called when the response begins. */
  post(path: string, body: string, onOpen?: () => void): Promise<string> {
    this.#socket.write(
      `POST ${path} HTTP/1.1\r\n${this.#headers}content-length: ${body.length}\r\n\r\n${body}`,
      "latin1",
    );
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject, onOpen };
    });
  }

  close(): void {
    this.#waiting = undefined;
    this.#socket.destroy();
  }

  #read(text: string): void {
    this.#unread += text;
    if (this.#expected === undefined) {
      const end = this.#unread.indexOf("\r\n\r\n");
      if (end < 0) return;
      const length = /content-length: (\d+)/i.exec(this.#unread.slice(0, end))?.[1];
      this.#expected = length === undefined ? "chunks" : Number(length);
      this.#unread = this.#unread.slice(end + 4);
      this.#waiting?.onOpen?.();
    }
    if (this.#expected === "chunks") this.#readChunks();
    else if (this.#unread.length >= this.#expected) this.#finish(this.#unread);
  }

  #readChunks(): void {
    for (let line = this.#unread.indexOf("\r\n"); line > 0; line = this.#unread.indexOf("\r\n")) {
      const size = Number.parseInt(this.#unread.slice(0, line), 16);
      if (this.#unread.length < line + size + 4) return;
      this.#body += this.#unread.slice(line + 2, line + 2 + size);
      this.#unread = this.#unread.slice(line + size + 4);
      if (size === 0) this.#finish(this.#body);
    }
  }

  #finish(body: string): void {
    const waiting = this.#waiting;
    this.#unread = this.#body = "";
    this.#expected = this.#waiting = undefined;
    waiting?.resolve(body);
  }
}
