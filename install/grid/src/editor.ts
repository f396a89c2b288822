import { LanguageSupport, StreamLanguage } from '@codemirror/language';
import { Prec, type Extension } from '@codemirror/state';
import { Decoration, MatchDecorator, ViewPlugin } from '@codemirror/view';
import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import type { ICellModel } from '@jupyterlab/cells';
import { IEditorLanguageRegistry } from '@jupyterlab/codemirror';
import type { NotebookPanel } from '@jupyterlab/notebook';
import { Signal } from '@lumino/signaling';

import { cellSyntax } from './syntax';

const SQL_MIME = 'text/x-scaup';
/** Cells in these languages get JupyterLab's own support for them, with its indentation and comments. */
const GUESTS = [
  { magic: 'python', mime: 'text/x-scaup-python', host: 'text/x-ipython', magics: /^\s*%%?[a-z]\w*/gi },
  { magic: 'sh', mime: 'text/x-scaup-sh', host: 'text/x-sh', magics: /^%%sh\b/g }
];

/** The names of the kernelspecs that are known to start scaup. */
const scaupKernels = new Set(['scaup']);

function mimeTypeOf(source: string): string {
  const magic = /^(?:\s|--.*\n)*%%(\w+)/.exec(source)?.[1];
  return GUESTS.find(guest => guest.magic === magic)?.mime ?? SQL_MIME;
}

function markMagics(regexp: RegExp): Extension {
  const matcher = new MatchDecorator({ regexp, decoration: Decoration.mark({ class: 'scaup-grid-magic' }) });
  const marker = ViewPlugin.define(
    view => ({
      marks: matcher.createDeco(view),
      update(update): void {
        this.marks = matcher.updateDeco(update, this.marks);
      }
    }),
    { decorations: plugin => plugin.marks }
  );
  // The innermost mark gives the colour.
  return Prec.highest(marker);
}

function addLanguages(languages: IEditorLanguageRegistry): void {
  languages.addLanguage({ name: 'scaup', mime: SQL_MIME, support: new LanguageSupport(StreamLanguage.define(cellSyntax)) });
  for (const { magic, mime, host, magics } of GUESTS) {
    const load = async (): Promise<LanguageSupport> => {
      const { language, support } = (await languages.getLanguage(host))?.support as LanguageSupport;
      return new LanguageSupport(language, [support, markMagics(magics)]);
    };
    languages.addLanguage({ name: `scaup %%${magic}`, mime, load });
  }
}

/**
 * Keeps each code cell of a scaup notebook in the language of its first line. The kernel itself declares plain SQL,
 * which clients without this extension know.
 */
class CellLanguages {
  constructor(
    private readonly panel: NotebookPanel,
    private readonly languages: IEditorLanguageRegistry
  ) {
    const { model, sessionContext } = panel.context;
    model.cells.changed.connect((_, change) => change.newValues.forEach(cell => this.follow(cell)), this);
    model.metadataChanged.connect(this.followAll, this);
    sessionContext.kernelChanged.connect(() => void this.askKernel(), this);
    panel.disposed.connect(() => Signal.clearData(this));
    void this.askKernel();
  }

  /** A kernelspec may have any name. */
  private async askKernel(): Promise<void> {
    this.followAll();
    const kernel = this.panel.sessionContext.session?.kernel;
    if (kernel && (await kernel.info).implementation === 'scaup') {
      scaupKernels.add(kernel.name);
      this.followAll();
    }
  }

  private followAll(): void {
    [...(this.panel.model?.cells ?? [])].forEach(cell => this.follow(cell));
  }

  private follow(cell: ICellModel): void {
    if (cell.type === 'code') {
      cell.contentChanged.connect(this.choose, this);
      // The notebook sets the kernel's language whenever it makes a cell's widget.
      cell.mimeTypeChanged.connect(this.choose, this);
      this.choose(cell);
    }
  }

  private choose(sender: unknown): void {
    const cell = sender as ICellModel;
    const change = (): void => void (cell.mimeType = this.wantedFor(cell));
    if (cell.mimeType !== this.wantedFor(cell)) {
      // An editor takes whichever language loads last, so the one that it is loading must come first.
      this.languages.getLanguage(cell.mimeType).then(change, change);
    }
  }

  private wantedFor(cell: ICellModel): string {
    const { model, content } = this.panel;
    if (!model || cell.isDisposed) {
      return cell.mimeType;
    }
    if (scaupKernels.has(model.defaultKernelName)) {
      return mimeTypeOf(cell.sharedModel.getSource());
    }
    return cell.mimeType.startsWith(SQL_MIME) ? content.codeMimetype : cell.mimeType;
  }
}

export const editorPlugin: JupyterFrontEndPlugin<void> = {
  id: 'scaup-grid:editor',
  description: "Highlights the magics, variables and DuckDB's keywords in the cells of a scaup notebook.",
  autoStart: true,
  requires: [IEditorLanguageRegistry],
  activate: (app, languages: IEditorLanguageRegistry) => {
    addLanguages(languages);
    const createNew = (panel: NotebookPanel): undefined => void new CellLanguages(panel, languages);
    app.docRegistry.addWidgetExtension('Notebook', { createNew });
  }
};
