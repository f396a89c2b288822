import { Clipboard } from '@jupyterlab/apputils';

import { MAX_VALUE_LENGTH, type Row } from './protocol';
import type { Result, Span } from './result';
import { tabSeparated } from './value';

/** Copies a rectangle under its column names, or one value as it is. It returns what to tell the user. */
export async function copyCells(result: Result, rows: Span, columns: Span): Promise<string> {
  const wanted = Math.min(rows.to, result.total) - rows.from;
  const count = Math.min(wanted, result.maxRowsAtOnce);
  if (count <= 0) {
    return 'There are no rows to copy.';
  }
  const held = Array.from({ length: count }, (_, i) => result.row(rows.from + i));
  const isWhole = (row: Row | undefined): row is Row =>
    row?.slice(columns.from, columns.to).every(value => (value ?? '').length <= MAX_VALUE_LENGTH) === true;
  const whole = held.every(isWhole) ? held : await result.read({ from: rows.from, to: rows.from + count });
  const names = result.table.columns.map(column => column.name);
  const lines = [names, ...whole].map(line => line.slice(columns.from, columns.to));
  if (count === 1 && lines[0].length === 1) {
    await copyText(lines[1][0] ?? '');
    return 'Copied the value.';
  }
  await copyText(tabSeparated(lines));
  const copied = count.toLocaleString('en');
  return count < wanted
    ? `Copied only the first ${copied} rows. %export writes them all.`
    : `Copied ${copied} ${count === 1 ? 'row' : 'rows'}.`;
}

export async function copyText(text: string): Promise<void> {
  if (window.isSecureContext) {
    await navigator.clipboard.writeText(text);
  } else {
    Clipboard.copyToSystem(text);
  }
}
