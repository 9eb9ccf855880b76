// What a client needs to speak 0.3, in one module that loads at the first such agent.

export { V03_OPERATIONS } from "../protocol/v03/names.ts";
export { requestToV03 } from "../protocol/v03/requests.ts";
export { responseFromV03 } from "../protocol/v03/responses.ts";
