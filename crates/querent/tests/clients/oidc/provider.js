// An OpenID provider on loopback. It prints its URL, and ends with its standard input.
//
// The X-Person header stands for the person at its sign-in page. Under /test it signs any claims
// with its keys, replaces its keys, or starts to fail.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

import { SignJWT } from "jose";
import Provider from "oidc-provider";

const PEOPLE = {
  ann: { groups: ["it"] },
  bob: { groups: ["sales"], region: "EU" },
  cy: { groups: ["guests"] },
};
const KEY_TYPES = { RS256: "rsa", PS256: "rsa", ES256: "ec", EdDSA: "ed25519" };
const LIFETIME = 600;

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
let current = withNewKeys();
let isFailing = false;

function withNewKeys() {
  const keys = {};
  for (const type of new Set(Object.values(KEY_TYPES))) {
    const pair = generateKeyPairSync(type, { modulusLength: 2048, namedCurve: "P-256" });
    keys[type] = { ...pair, kid: randomUUID() };
  }
  const published = ({ privateKey, kid }) => ({ ...privateKey.export({ format: "jwk" }), kid });
  const lifetimes = ["AccessToken", "ClientCredentials", "Grant", "IdToken", "Interaction", "Session"];
  const provider = new Provider(issuer, {
    jwks: { keys: Object.values(keys).map(published) },
    cookies: { keys: [randomUUID()] },
    clients: [
      {
        client_id: "querent",
        client_secret: "a secret: 100% +odd",
        redirect_uris: ["https://querent.example/api/v1/auth/oidc/callback"],
      },
      {
        client_id: "robot",
        client_secret: "robot-secret",
        grant_types: ["client_credentials"],
        response_types: [],
        redirect_uris: [],
      },
    ],
    pkce: { required: () => true },
    claims: { profile: ["preferred_username", "groups", "region"], email: ["email"] },
    findAccount: (_, id) => ({
      accountId: id,
      claims: () => ({ sub: id, preferred_username: id, ...PEOPLE[id] }),
    }),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({ scope: "", audience, accessTokenFormat: "jwt" }),
      },
    },
    ttl: Object.fromEntries(lifetimes.map((name) => [name, LIFETIME])),
  });
  return { keys, provider, handle: provider.callback() };
}

async function signIn(request, response) {
  const { provider } = current;
  const accountId = request.headers["x-person"];
  if (!PEOPLE[accountId]) {
    return provider.interactionFinished(request, response, { error: "access_denied" });
  }
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

// A null leaves a claim out. HS256 takes the public key as its secret.
function signed(alg, given) {
  const all = { iss: issuer, exp: Math.floor(Date.now() / 1000) + LIFETIME, ...given };
  const claims = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null));
  const { privateKey, publicKey, kid } = current.keys[KEY_TYPES[alg] ?? "rsa"];
  const key = alg === "HS256" ? publicKey.export({ type: "pkcs1", format: "der" }) : privateKey;
  return new SignJWT(claims).setProtectedHeader({ alg, kid }).sign(key);
}

server.on("request", async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, issuer);
  if (isFailing) {
    response.writeHead(503).end();
  } else if (pathname === "/test/sign") {
    response.end(await signed(searchParams.get("alg"), await json(request)));
  } else if (pathname === "/test/rotate") {
    current = withNewKeys();
    response.end();
  } else if (pathname === "/test/fail") {
    isFailing = true;
    response.end();
  } else if (pathname.startsWith("/interaction/")) {
    await signIn(request, response);
  } else {
    await current.handle(request, response);
  }
});
process.stdin.on("end", () => process.exit()).resume();
console.log(issuer);
