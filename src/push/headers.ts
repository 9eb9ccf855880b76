// The headers of a delivery, which sender and receiver must spell alike.

/** Where a config's token goes. The official SDKs disagree on the name, so both are sent and read. */
export const TOKEN_HEADERS = ["x-a2a-notification-token", "a2a-notification-token"] as const;

/** Names one delivery, and is the same on each of its retries. A2A has no such header. */
export const DELIVERY_ID_HEADER = "webhook-id";
