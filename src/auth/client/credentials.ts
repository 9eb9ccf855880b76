// What a caller gives `connect` to authenticate with.

/** A secret, or a function that gives it for each request. After a 401, `refused` is the one that failed. */
export type Secret =
  string | ((context: { refused?: string; signal?: AbortSignal }) => string | Promise<string>);

/** A certificate for mutual TLS, in PEM. */
export interface ClientCertificate {
  cert: string;
  key: string;
  passphrase?: string;
}

/** OAuth tokens, as plain JSON that can be saved. */
export interface Tokens {
  accessToken: string;
  refreshToken?: string;
  /** When to stop using the access token, in milliseconds since 1970. */
  expiresAt?: number;
}

/** Keeps tokens between runs. A key names the provider, the client, the agent's origin and the scopes. */
export interface TokenStore {
  load(key: string): Tokens | undefined | Promise<Tokens | undefined>;
  /** `undefined` removes tokens that no longer work. */
  save(key: string, tokens: Tokens | undefined): void | Promise<void>;
}

/** What a user needs to approve a device (RFC 8628). */
export interface DevicePrompt {
  userCode: string;
  verificationUrl: string;
  /** The same page with the code filled in. */
  verificationUrlComplete?: string;
  /** When the code expires, in milliseconds since 1970. */
  expiresAt: number;
}

/** A login in a browser, by authorization code with PKCE. */
export interface BrowserLogin {
  redirectUrl: string;
  /** Sends the user to `url`, and gives the whole URL at which the browser came back. */
  open(url: string, signal: AbortSignal): string | URL | Promise<string | URL>;
}

/** A provider without discovery, by its endpoints. */
export interface OAuthEndpoints {
  issuer?: string;
  tokenUrl: string;
  authorizationUrl?: string;
  deviceAuthorizationUrl?: string;
}

/**
 * An OAuth client. The caller names the provider, since a card could name one of its own to collect the secret.
 * With `deviceCode` or `authorizationCode` it acts for a user, and otherwise for itself.
 */
export type OAuthClient = (OAuthEndpoints | { issuer: string; tokenUrl?: undefined }) & {
  clientId: string;
  clientSecret?: string;
  /** How the secret is sent. By default as `basic`, unless the provider's metadata offers only `post`. */
  clientAuthentication?: "basic" | "post";
  /** By default, those that the card and its skills require. */
  scopes?: readonly string[];
  /** More parameters for the provider, such as `resource` or `audience`. */
  parameters?: Readonly<Record<string, string>>;
  /** Shows the user where to approve this device. */
  deviceCode?: (prompt: DevicePrompt) => void | Promise<void>;
  authorizationCode?: BrowserLogin;
  store?: TokenStore;
};

/** Credentials by their kind. Each serves any scheme of that kind. */
export interface SchemeCredentials {
  apiKey?: Secret;
  /** Also serves OAuth and OpenID Connect schemes, as a token that the caller already has. */
  bearer?: Secret;
  basic?: { username: string; password: string };
  oauth?: OAuthClient;
}

/** What the caller can prove. The card decides which of these are sent, and never where to. */
export interface Credentials extends SchemeCredentials {
  certificate?: ClientCertificate;
  /** Credentials for single schemes, by their names in the card. */
  schemes?: Readonly<Record<string, SchemeCredentials>>;
  /** Origins that may receive these credentials, beside that of the URL given to `connect`. */
  origins?: readonly string[];
  /** Allows plain HTTP beyond loopback. */
  allowCleartext?: boolean;
}
