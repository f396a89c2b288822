import { element } from './dom';

// The same characters, spelt the same way, as in the saved table: see display/cell.go.
const INVISIBLE = /([\p{Cc}\u200b\u2028\u2029\ufeff\u202a-\u202e\u2066-\u2069])/u;
const PADDED = /^(\p{Zs}*)(.*?)(\p{Zs}*)$/su;
const ESCAPES: Partial<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Shows a value on one line, with NULL and invisible characters dimmed and outer spaces shaded. */
export function valueNodes(value: string | null): (Node | string)[] {
  if (value === null) {
    return [element('i', 'dim', 'NULL')];
  }
  const [, before, core, after] = PADDED.exec(value) ?? [];
  const spaces = (text: string): Node[] => (text ? [element('span', 'spaces', text)] : []);
  const parts = core.split(INVISIBLE).map((part, i) => (i % 2 ? element('span', 'dim', escape(part)) : part));
  return [...spaces(before), ...parts, ...spaces(after)];
}

function escape(character: string): string {
  const hex = character.charCodeAt(0).toString(16).toUpperCase();
  return ESCAPES[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.padStart(2, '0')}`);
}

/** Writes rows as a spreadsheet pastes them, with an apostrophe before text that would run as a formula. */
export function tabSeparated(rows: (string | null)[][]): string {
  const field = (value: string | null): string => {
    const text = (value ?? '').replace(/^(?!-[\d.]+(e[-+]\d+)?$)[-+=@]/, "'$&");
    return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return rows.map(row => row.map(field).join('\t')).join('\n');
}
