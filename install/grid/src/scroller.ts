import { clamp } from './dom';

export const ROW_HEIGHT = 24;
/** Browsers cap an element's height, Firefox at about 17 million pixels. */
const MAX_SCROLL = 4_000_000;

/** Maps a scroll bar to the first row in sight, for any number of rows. */
export class Scroller {
  top = 0;
  private lastTop = 0;
  private ownScroll = 0;
  private wheelPixels = 0;

  constructor(
    private readonly viewport: HTMLElement,
    private readonly spacer: HTMLElement,
    private readonly onMove: () => void
  ) {
    viewport.addEventListener('scroll', () => this.followScrollBar());
    viewport.addEventListener('wheel', event => this.followWheel(event), { passive: false });
  }

  /** Sets the furthest that `top` can go. */
  setLastTop(lastTop: number): void {
    if (lastTop !== this.lastTop) {
      this.lastTop = lastTop;
      this.spacer.style.height = `${this.range}px`;
      this.moveTo(this.top);
    }
  }

  moveTo(top: number): void {
    this.top = clamp(top, 0, this.lastTop);
    this.viewport.scrollTop = this.lastTop && (this.top / this.lastTop) * this.range;
    this.ownScroll = this.viewport.scrollTop;
  }

  private get range(): number {
    return Math.min(this.lastTop * ROW_HEIGHT, MAX_SCROLL);
  }

  private followScrollBar(): void {
    const { scrollTop, clientHeight } = this.viewport;
    // A grid that was hidden before the event came reads as scrolled to the top.
    if (clientHeight > 0 && scrollTop !== this.ownScroll) {
      this.ownScroll = scrollTop;
      // Under zoom the bar can stop a fraction of a pixel short of the end.
      this.top = scrollTop > this.range - 1 ? this.lastTop : Math.round((scrollTop / this.range) * this.lastTop);
    }
    this.onMove();
  }

  /** Once a pixel of the bar stands for several rows, the wheel would skip rows if left to the browser. */
  private followWheel(event: WheelEvent): void {
    const atEnd = this.top === (event.deltaY < 0 ? 0 : this.lastTop);
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (this.range < MAX_SCROLL || atEnd || sideways || event.ctrlKey) {
      return;
    }
    event.preventDefault();
    this.wheelPixels += event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_HEIGHT);
    const rows = Math.trunc(this.wheelPixels / ROW_HEIGHT);
    this.wheelPixels -= rows * ROW_HEIGHT;
    this.moveTo(this.top + rows);
    this.onMove();
  }
}
