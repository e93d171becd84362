// Takes the place of the table's own server.js: requests go to the page around this frame.

export class Refusal extends Error {}
export class NoSeat extends Error {}

export async function ask(path, body) {
  const { value, refusal } = await frameElement.ask(path, body);
  if (refusal) throw new Refusal(refusal);
  return value;
}
