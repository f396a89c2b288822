import { clamp } from './dom';
import type { Span } from './result';

const MIN_WIDTH = 104;
const MAX_FITTED_WIDTH = 340;
const MIN_DRAGGED_WIDTH = 40;
const PADDING = 22;

/** Column widths in pixels. They only grow to fit, so that scrolling does not make them jitter. */
export class ColumnWidths {
  private readonly widths: number[];
  private readonly dragged = new Set<number>();
  private readonly longest: number[];
  private readonly ruler = document.createElement('canvas').getContext('2d');

  constructor(count: number) {
    this.widths = new Array<number>(count).fill(MIN_WIDTH);
    this.longest = new Array<number>(count).fill(0);
  }

  /** The value of `grid-template-columns`. */
  get template(): string {
    return this.widths.map(width => `${width}px`).join(' ');
  }

  fit(column: number, text: string, font: string): void {
    if (this.ruler && text.length >= this.longest[column] && !this.dragged.has(column)) {
      this.longest[column] = text.length;
      this.ruler.font = font;
      const needed = Math.ceil(this.ruler.measureText(text.slice(0, 80)).width) + PADDING;
      this.widths[column] = clamp(needed, this.widths[column], MAX_FITTED_WIDTH);
    }
  }

  drag(column: number, width: number): void {
    this.dragged.add(column);
    this.widths[column] = Math.max(Math.round(width), MIN_DRAGGED_WIDTH);
  }

  /** The distance from the first column's left edge to this one's. */
  start(column: number): number {
    return this.widths.slice(0, column).reduce((sum, width) => sum + width, 0);
  }

  /** The columns that overlap a range of pixels. */
  within(left: number, right: number): Span {
    const span = { from: 0, to: 0 };
    let edge = 0;
    for (const width of this.widths) {
      span.to += Number(edge < right);
      edge += width;
      span.from += Number(edge <= left);
    }
    return span;
  }
}
