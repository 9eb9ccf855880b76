// The `auth` option: schemes, their alternatives and their combinations, and what they put in a card.

import type { Agent } from "../../agent/prepare.ts";
import type { SecurityRequirement, SecurityScheme } from "../../protocol/card-types.ts";
import { quote } from "../../protocol/errors.ts";
import { isObject } from "../../protocol/json.ts";
import { CREDENTIALS, checkScopeNames, type Scheme } from "./scheme.ts";

/** Schemes that a call must all satisfy. */
export interface Combination {
  /** The first says who calls, with which scopes and tenants. */
  readonly schemes: readonly [Scheme, ...Scheme[]];
}

/** A scheme, a combination, or a list of them of which a call must satisfy one. */
export type Auth = Scheme | Combination | readonly (Scheme | Combination)[];

const isCombination = (way: Scheme | Combination): way is Combination => isObject(way) && "schemes" in way;

function checked(scheme: Scheme): Scheme {
  if (isObject(scheme) && typeof scheme.describe === "function") return scheme;
  // Text is not shown, since someone may have put a key here.
  const given = typeof scheme === "string" ? "this text" : quote(scheme);
  throw new TypeError(
    `auth takes schemes such as apiKey({ keys }) or oauth2({ issuer, audience }), or "none", and not ${given}`,
  );
}

/**
 * Requires all of these schemes. A token or a password says who calls, or else a key does: never a credential
 * that a gateway may present for all its users, who would then share their tasks.
 */
export function allOf(...schemes: [Scheme, Scheme, ...Scheme[]]): Combination {
  const rank = ({ credential }: Scheme): number => CREDENTIALS.indexOf(credential);
  const [first, ...rest] = schemes.map(checked).sort((a, b) => rank(a) - rank(b));
  if (!first) throw new TypeError("allOf() needs the schemes to combine");
  const asks = (word: string): boolean => schemes.some(({ challenge }) => challenge.startsWith(word));
  if (asks("Basic") && asks("Bearer"))
    throw new TypeError(
      "allOf() cannot require a password and a token, since a call has one Authorization header. To accept either, list them",
    );
  return { schemes: [first, ...rest] };
}

/** The ways in that `auth` declares. Throws a `TypeError` that says how to mend it. */
export function alternativesOf(auth: Auth): Combination[] {
  const alternatives = [auth]
    .flat()
    .map((way): Combination => (isCombination(way) ? way : { schemes: [checked(way)] }));
  if (alternatives.length === 0)
    throw new TypeError('auth is an empty list. Give it a scheme, or set it to "none"');
  const names = schemesOf(alternatives).map(({ name }) => name);
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw new TypeError(`auth has two schemes called ${quote(twice)}. Give each its own name`);
  for (const scheme of schemesOf(alternatives)) {
    const scope = scheme.requiredScopes.find((scope) => !scheme.grants(scope));
    if (scope)
      throw new TypeError(
        `The scheme ${quote(scheme.name)} requires ${quote(scope)}, and grants it to no one`,
      );
  }
  return alternatives;
}

/** Each scheme once, though it may be in several combinations. */
export function schemesOf(alternatives: readonly Combination[]): Scheme[] {
  return [...new Set(alternatives.flatMap(({ schemes }) => schemes))];
}

/** An agent's card with its security fields. Throws a `TypeError` for a skill that no caller could use. */
export async function securedCard(
  agent: Agent,
  alternatives: readonly Combination[],
): Promise<Agent["card"]> {
  const granting = (scopes: readonly string[]): Combination[] =>
    alternatives.filter(({ schemes }) => scopes.every((scope) => schemes[0].grants(scope)));
  const scoped = [...agent.skills.values()].filter(({ scopes }) => scopes.length > 0);
  for (const { id, scopes } of scoped) checkScopeNames(scopes, `The skill ${quote(id)}`);
  const barred = scoped.find(({ scopes }) => granting(scopes).length === 0);
  if (barred) {
    throw new TypeError(
      `The skill ${quote(barred.id)} needs the scope ${barred.scopes.map(quote).join(" and ")}, which no scheme in auth can grant. ` +
        "Use oauth2() or openIdConnect(), or give a key its scopes: apiKey({ keys: { alice: { secret, scopes } } })",
    );
  }
  if (alternatives.length === 0) return agent.card;

  const entries = new Map<Scheme, Record<string, SecurityScheme>>();
  for (const scheme of schemesOf(alternatives)) {
    const used = new Set([...scheme.requiredScopes, ...scoped.flatMap(({ scopes }) => scopes)]);
    entries.set(scheme, await scheme.describe([...used]));
  }

  const requirements = (scopes: readonly string[]): SecurityRequirement[] =>
    granting(scopes).flatMap(({ schemes }) => {
      let choices: SecurityRequirement[] = [{}];
      for (const scheme of schemes) {
        const list = [...new Set([...scheme.requiredScopes, ...(scheme === schemes[0] ? scopes : [])])];
        const names = Object.keys(entries.get(scheme) ?? {});
        choices = choices.flatMap((choice) =>
          names.map((name) => ({ schemes: { ...choice.schemes, [name]: { list } } })),
        );
      }
      return choices;
    });

  return {
    ...agent.card,
    securitySchemes: Object.assign({}, ...entries.values()),
    securityRequirements: requirements([]),
    skills: agent.card.skills.map((skill) => {
      const scopes = agent.skills.get(skill.id)?.scopes ?? [];
      return scopes.length === 0 ? skill : { ...skill, securityRequirements: requirements(scopes) };
    }),
  };
}
