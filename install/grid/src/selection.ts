import { clamp } from './dom';
import type { Span } from './result';

export interface Position {
  row: number;
  column: number;
}

/** A rectangle of cells, from where the user began to where the cursor is. */
export class Selection {
  cursor: Position = { row: 0, column: 0 };
  private anchor = this.cursor;

  get rows(): Span {
    return this.span('row');
  }

  get columns(): Span {
    return this.span('column');
  }

  get single(): boolean {
    return this.anchor.row === this.cursor.row && this.anchor.column === this.cursor.column;
  }

  has(row: number, column: number): boolean {
    const { rows, columns } = this;
    return rows.from <= row && row < rows.to && columns.from <= column && column < columns.to;
  }

  moveTo(position: Position, extend: boolean): void {
    this.cursor = position;
    if (!extend) {
      this.anchor = position;
    }
  }

  selectAll(last: Position): void {
    this.anchor = last;
    this.cursor = { row: 0, column: 0 };
  }

  /** Where a key takes the cursor, if it is a key that moves it. */
  destination(event: KeyboardEvent, last: Position, pageRows: number): Position | undefined {
    const far = event.ctrlKey || event.metaKey;
    const step = far ? Infinity : 1;
    const moves: Partial<Record<string, [number, number]>> = {
      ArrowUp: [-step, 0],
      ArrowDown: [step, 0],
      ArrowLeft: [0, -step],
      ArrowRight: [0, step],
      PageUp: [-pageRows, 0],
      PageDown: [pageRows, 0],
      Home: [far ? -Infinity : 0, -Infinity],
      End: [far ? Infinity : 0, Infinity]
    };
    const move = moves[event.key];
    return (
      move && {
        row: clamp(this.cursor.row + move[0], 0, last.row),
        column: clamp(this.cursor.column + move[1], 0, last.column)
      }
    );
  }

  private span(axis: keyof Position): Span {
    const ends = [this.anchor[axis], this.cursor[axis]];
    return { from: Math.min(...ends), to: Math.max(...ends) + 1 };
  }
}
