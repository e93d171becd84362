// Takes the place of the table's own server.js: requests go to the page around this frame.

// A browser that blocks cookies refuses the very name, which the table uses for a half-made choice.
try {
  sessionStorage.length;
} catch {
  Object.defineProperty(window, "sessionStorage", { value: { getItem: () => null, setItem() {}, removeItem() {} } });
}

export class Refusal extends Error {}
export class NoSeat extends Error {}

export async function ask(path, body) {
  const { value, refusal } = await frameElement.ask(path, body);
  if (refusal) throw new Refusal(refusal);
  return value;
}
