/** What the grid and the kernel's internal/grid package say to each other. */

export const TABLE_MIME = 'application/vnd.scaup.table+json';
export const TABLE_VERSION = 1;
export const COMM_TARGET = 'scaup.grid';
/** The most values that the kernel sends in one answer. */
export const MAX_PAGE_CELLS = 200_000;
/** The kernel cuts a longer value, unless it is asked for `whole` ones. */
export const MAX_VALUE_LENGTH = 1000;

export interface Column {
  name: string;
  type: string;
}

/** The content of TABLE_MIME. */
export interface SavedTable {
  version: number;
  id: string;
  rows: number;
  exact: boolean;
  columns: Column[];
  /** What `%format` said of each column when the cell ran. */
  formats?: string[];
  labels?: string[];
}

export interface View {
  sort: { column: number; descending: boolean }[];
  filters: { column: number; text: string }[];
}

export type Request =
  | { op: 'open' | 'check'; id: string; formats?: string[] }
  | ({ op: 'page'; id: string; offset: number; limit: number; formats?: string[]; whole: boolean } & View)
  | { op: 'summary'; id: string; column: number };

export interface Summary {
  /** The share of NULLs as text, or empty if there are none. */
  missing: string;
  bins?: number[];
  /** The shares of the most frequent values, from 0 to 1. */
  top?: number[];
  caption: string;
  detail: string;
}

/** The kernel leaves out what is zero or empty. */
export interface Answer {
  /** Why the saved rows are all there is. */
  unavailable?: string;
  /** Why this request failed, although another may work. */
  error?: string;
  notice?: string;
  /** Changes when the result is read anew, after which older pages may not fit. */
  reading?: number;
  total?: number;
  footer?: string;
  sql?: string;
  numeric?: boolean[];
  summary?: Summary;
}

/** Values in DuckDB's own text form. If formats were sent, each column's formatted value or null follows them. */
export type Row = (string | null)[];

export type Reply = Answer & { rows: Row[] };
