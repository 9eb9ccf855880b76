// An agent behind OAuth: any client of the tenant may search, and booking takes a scope. Its card is signed.
// Serve it with: ISSUER=https://login.example.com SIGNING_KEY_FILE=key.json npx parley serve examples/secured-hotel.ts

import { readFileSync } from "node:fs";
import { defineAgent } from "parley-a2a";
import { oauth2, type ServeOptions } from "parley-a2a/server";
import { z } from "zod";
import { findHotels } from "./hotels/catalogue.ts";

const { ISSUER, SIGNING_KEY_FILE } = process.env;
if (!ISSUER || !SIGNING_KEY_FILE)
  throw new Error("Set ISSUER to your OAuth provider, and SIGNING_KEY_FILE to a private JWK");

export const options: ServeOptions = {
  auth: oauth2({ issuer: ISSUER, audience: "https://hotels.example.com" }),
  // A token's "tenant" claim says where its client belongs.
  tenants: ["acme-corp"],
  signingKey: readFileSync(SIGNING_KEY_FILE, "utf8"),
};

const stay = z
  .object({ city: z.string(), guests: z.int().min(1), checkIn: z.iso.date(), checkOut: z.iso.date() })
  .refine(({ checkIn, checkOut }) => checkIn < checkOut, "checkOut must be after checkIn");

export default defineAgent({
  name: "Secured Hotel Desk",
  description: "Finds and books hotels for corporate customers",
  skills: {
    search: {
      description: "Finds the hotels that have room",
      input: stay,
      run: (task) => ({ data: { offers: findHotels(task.input) } }),
    },
    book: {
      description: "Books a stay at a hotel",
      scopes: ["hotels.book"],
      input: stay.safeExtend({ hotel: z.string() }),
      run(task) {
        const { id, input, caller, tenant } = task;
        const offer = findHotels(input).find(({ name }) => name === input.hotel);
        if (!offer) return task.reject("That hotel has no room for this stay.");
        return { data: { ...offer, reference: id, bookedBy: caller?.id, billedTo: tenant } };
      },
    },
  },
});
