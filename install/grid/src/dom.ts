/** Without this attribute the notebook takes the arrow keys, and D D deletes the cell. */
export const SUPPRESS_SHORTCUTS = 'data-lm-suppress-shortcuts';

/** Makes an element with the class `scaup-grid-NAME`. Strings among the children stay text. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  name: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  node.className = `scaup-grid-${name}`;
  node.append(...children);
  return node;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(value, high));
}
