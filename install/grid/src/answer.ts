import type { Notebook } from '@jupyterlab/notebook';
import type { IRenderMime } from '@jupyterlab/rendermime';
import { Panel, Widget } from '@lumino/widgets';

import { element } from './dom';

export const ANSWER_MIME = 'application/vnd.scaup.answer+json';

interface Query {
  id: string;
  sql: string;
  engine?: string;
}

/** Shows an answer as it was saved, and under it a button that puts each query into a new cell. */
export class AnswerRenderer extends Panel implements IRenderMime.IRenderer {
  private readonly saved: IRenderMime.IRenderer;
  private readonly buttons = new Widget({ node: element('div', 'queries') });

  constructor(private readonly notebook: Notebook) {
    super();
    this.saved = notebook.rendermime.createRenderer('text/html');
    [this.saved, this.buttons].forEach(widget => this.addWidget(widget));
  }

  async renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const { queries } = model.data[ANSWER_MIME] as unknown as { queries?: Query[] };
    const buttons = (queries ?? []).map(query => this.button(query));
    this.buttons.node.replaceChildren('Open in a new cell:', ...buttons);
    this.buttons.setHidden(buttons.length === 0);
    await this.saved.renderModel(model);
  }

  private button(query: Query): HTMLButtonElement {
    const button = element('button', 'query', query.id);
    button.title = query.sql;
    button.ariaLabel = `Open query ${query.id} in a new cell`;
    button.onclick = () => this.insertCell(query.engine ? `%%sql --on ${query.engine}\n${query.sql}` : query.sql);
    return button;
  }

  private insertCell(source: string): void {
    const { notebook } = this;
    // A second view of the output stands outside the notebook.
    const own = notebook.widgets.findIndex(cell => cell.node.contains(this.node));
    const index = (own < 0 ? notebook.activeCellIndex : own) + 1;
    notebook.model?.sharedModel.insertCell(index, { cell_type: 'code', source });
    notebook.activeCellIndex = index;
    notebook.deselectAll();
    void notebook.scrollToItem(index);
  }
}
