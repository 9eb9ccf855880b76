// A2A's parts and MCP's content, each as the other.

import { unescape as decodeLeniently } from "node:querystring";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import type { PartInput } from "../../protocol/content.ts";
import { sortedJson } from "../../protocol/json.ts";
import { essence } from "../../protocol/media-types.ts";
import { dataOf } from "../../protocol/parts.ts";
import type { Part } from "../../protocol/types.ts";

/** The scheme of the names that MCP requires of embedded files. Nothing can be fetched from them. */
const FILE_SCHEME = "attachment:///";

function toBlock({ text, raw, url, data, mediaType: mimeType, filename }: Part, index: number): ContentBlock {
  const uri = FILE_SCHEME + encodeURIComponent(Buffer.from(filename || `file-${index + 1}`).toString());
  if (url !== undefined) return { type: "resource_link", uri: url, name: filename || url, mimeType };
  if (raw === undefined) {
    const shown = text ?? JSON.stringify(data);
    return filename
      ? { type: "resource", resource: { uri, mimeType, text: shown } }
      : { type: "text", text: shown };
  }
  const [type] = essence(mimeType ?? "").split("/");
  if (mimeType && (type === "image" || type === "audio")) return { type, data: raw, mimeType };
  return { type: "resource", resource: { uri, mimeType, blob: raw } };
}

/** Parts as content. Data is given as JSON text too, for the clients that show a model nothing else. */
export const toContent = (parts: readonly Part[]): ContentBlock[] => parts.map(toBlock);

/** The one data part, or a list of several. */
export function toStructured(parts: readonly Part[]): Pick<CallToolResult, "structuredContent"> {
  const data = dataOf(parts);
  return data.length === 0 ? {} : { structuredContent: data.length === 1 ? data[0] : data };
}

function fromBlock(block: ContentBlock): PartInput {
  if (block.type === "text") return { text: block.text };
  if (block.type === "resource_link")
    return { url: block.uri, filename: block.name, mediaType: block.mimeType };
  if (block.type !== "resource") return { raw: block.data, mediaType: block.mimeType };
  const { resource } = block;
  const name = /^[^?#]*\/([^/?#]+)(?:[?#]|$)/.exec(resource.uri)?.[1];
  const about = {
    mediaType: resource.mimeType,
    filename: name && decodeLeniently(name),
    metadata: { uri: resource.uri },
  };
  return "text" in resource ? { text: resource.text, ...about } : { raw: resource.blob, ...about };
}

function isJsonOf(text: string, json: string): boolean {
  try {
    return sortedJson(JSON.parse(text)) === json;
  } catch {
    return false;
  }
}

/** A tool's result as parts. Its structured content comes first, without the text that only repeats it. */
export function fromResult({ content, structuredContent: data }: CallToolResult): PartInput[] {
  if (data === undefined) return content.map(fromBlock);
  const json = sortedJson(data);
  const rest = content.filter((block) => block.type !== "text" || !isJsonOf(block.text, json));
  return [{ data, mediaType: "application/json" }, ...rest.map(fromBlock)];
}
