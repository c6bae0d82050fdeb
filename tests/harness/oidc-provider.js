// A real OpenID provider on loopback, at which anyone is who they say, in 400 groups.
import Provider from "oidc-provider";

const [port, callback] = process.argv.slice(2);
const groups = Array.from({ length: 400 }, (_, n) => `a-group-with-a-rather-long-name-${n}`);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "forms", client_secret: "client-marker", redirect_uris: [callback] }],
  claims: { profile: ["preferred_username", "groups"], email: ["email"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, preferred_username: sub, groups }) }),
});
// Its built-in pages would fetch a font from the internet.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string") context.body = context.body.replace(/@import[^;]*;/g, "");
});
provider.listen(port, "127.0.0.1");
