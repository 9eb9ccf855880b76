/** What @a2a-js/sdk loses by itself over the proto of 0.3, in its versions 0.3 and 1.3 alike. */
export const PROTO_FAULTS = {
  "a file's name, a part's metadata, and null in data": "the SDK's proto has neither field",
  "chunks that append": "the SDK drops `append` as it reads an event",
};
