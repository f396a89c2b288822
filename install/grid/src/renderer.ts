import type { IRenderMime, IRenderMimeRegistry } from '@jupyterlab/rendermime';
import { Panel, Widget } from '@lumino/widgets';

import type { Connection } from './connection';
import { element } from './dom';
import { Grid } from './grid';
import { TABLE_MIME, TABLE_VERSION, type SavedTable } from './protocol';
import { Result } from './result';

/** A result this small is easier to read as it was saved. */
const MAX_PLAIN_ROWS = 10;
/** The saved table shows no more columns than this. */
const MAX_PLAIN_COLUMNS = 100;

/** Shows the live grid while the kernel can serve it, and otherwise the saved table with the reason. */
export class TableRenderer extends Panel implements IRenderMime.IRenderer {
  private readonly saved: IRenderMime.IRenderer;
  private readonly live = new Widget();
  private readonly note = new Widget({ node: element('div', 'note') });
  private readonly sightings = new IntersectionObserver(entries =>
    entries.forEach(entry => this.result?.setVisible(entry.isIntersecting))
  );
  private result: Result | null = null;
  private grid: Grid | null = null;

  constructor(
    rendermime: IRenderMimeRegistry,
    private readonly connection: Connection
  ) {
    super();
    this.addClass('scaup-grid');
    this.saved = rendermime.createRenderer('text/html');
    this.note.node.role = 'status';
    [this.saved, this.live, this.note].forEach(widget => this.addWidget(widget));
    connection.busyChanged.connect(this.refresh, this);
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    this.release();
    const table = model.data[TABLE_MIME] as unknown as SavedTable;
    if (deservesGrid(table)) {
      this.result = new Result(table, this.connection);
      this.result.changed.connect(this.refresh, this);
      this.sightings.observe(this.node);
    }
    this.saved.toggleClass('scaup-grid-saved', this.result !== null);
    this.refresh();
    await this.saved.renderModel(model);
  }

  override dispose(): void {
    this.release();
    super.dispose();
  }

  private release(): void {
    this.sightings.disconnect();
    this.result?.dispose();
    this.grid?.dispose();
    this.result = this.grid = null;
  }

  private refresh(): void {
    const { result } = this;
    const obstacle = result?.unavailable || (result && this.connection.busy ? 'The kernel is busy.' : '');
    // Rows that the user is reading stay while a cell runs.
    const live = result?.opened === true && !result.unavailable && !(obstacle && result.waiting);
    if (live && !this.grid) {
      this.grid = new Grid(result);
      this.live.node.replaceChildren(this.grid.node);
    }
    this.saved.setHidden(live);
    this.live.setHidden(!live);
    this.grid?.paint();

    const remarks = live ? [obstacle, result.notice] : [obstacle && `Showing the saved rows. ${obstacle}`];
    this.note.node.textContent = remarks.filter(Boolean).join(' ');
  }
}

function deservesGrid(table: SavedTable): boolean {
  return (
    table.version === TABLE_VERSION &&
    table.id !== '' &&
    (!table.exact || table.rows > MAX_PLAIN_ROWS || table.columns.length > MAX_PLAIN_COLUMNS)
  );
}
