// Requests. Paths are relative, so they go to this seat's link.

export class Refusal extends Error {}
export class NoSeat extends Error {}

export async function ask(path, body) {
  const sent = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(path, sent);
  if (reply.status === 204) return null;
  if (reply.status === 409) throw new Refusal((await reply.json()).refusal);
  if (reply.status === 404) throw new NoSeat(await reply.text());
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}
