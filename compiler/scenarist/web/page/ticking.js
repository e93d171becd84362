// The boxes of a choice of several. The server says which may be added, so no tick leads to a dead end.

export const DONE = "no more";

export const ticked = ({ chosen, ticking }) => chosen.slice(chosen.length - (ticking?.ticked ?? 0));

// The parts of the answer so far, less one tick of this option.
export function unticked(prompt, option) {
  const dropped = ticked(prompt).findLast(({ answer }) => answer === option.answer);
  return prompt.chosen.filter((part) => part !== dropped);
}

// A thing that has copies gets a box for each that is ticked, and one more while another may be.
export function boxes(prompt, labelled, chooser) {
  const name = (option) => `${option.where ?? ""} ${option.label}`;
  const { candidates } = prompt.ticking;
  // Pieces come in no order that a player knows.
  const arePieces = candidates.every(({ answer }) => / \d+$/.test(answer));
  const listed = arePieces ? candidates.toSorted((one, other) => name(one).localeCompare(name(other))) : candidates;
  return listed.flatMap((option) => {
    const isSame = ({ answer }) => answer === option.answer;
    const [copies, isOpen] = [ticked(prompt).filter(isSame).length, prompt.options.some(isSame)];
    return Array.from({ length: Math.max(1, copies + isOpen) }, (_, copy) => {
      const [box, isTicked] = [labelled(option), copy < copies];
      box.dataset.box = `${option.answer} ${copy}`;
      box.setAttribute("role", "checkbox");
      box.setAttribute("aria-checked", isTicked);
      return Object.assign(box, { disabled: !isTicked && !isOpen, onclick: () => chooser.toggle(option, isTicked) });
    });
  });
}
