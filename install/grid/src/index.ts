import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import type { ISessionContext } from '@jupyterlab/apputils';
import type { NotebookPanel } from '@jupyterlab/notebook';

import { ANSWER_MIME, AnswerRenderer } from './answer';
import { followCitations } from './citations';
import { Connection } from './connection';
import { editorPlugin } from './editor';
import { InputRenderer } from './input';
import { INPUT_MIME } from './input-controls';
import { InputHub } from './input-hub';
import { removeLeftovers } from './leftovers';
import { TABLE_MIME } from './protocol';
import { TableRenderer } from './renderer';
import { stalePlugin } from './stale';

/** Ahead of text/html, which has rank 50. */
const RANK = 40;

/** Several views of one notebook share its session, and so its connection. */
const connections = new WeakMap<ISessionContext, Connection>();

function connectionOf(session: ISessionContext): Connection {
  const connection = connections.get(session) ?? new Connection(session);
  connections.set(session, connection);
  return connection;
}

function addGrid({ content: { rendermime }, sessionContext }: NotebookPanel): undefined {
  const connection = connectionOf(sessionContext);
  // Safe in an untrusted notebook: values become text nodes, and the saved HTML is sanitised as usual.
  const createRenderer = (): TableRenderer => new TableRenderer(rendermime, connection);
  rendermime.addFactory({ safe: true, mimeTypes: [TABLE_MIME], createRenderer }, RANK);
}

function addAnswers({ content }: NotebookPanel): undefined {
  const createRenderer = (): AnswerRenderer => new AnswerRenderer(content);
  content.rendermime.addFactory({ safe: true, mimeTypes: [ANSWER_MIME], createRenderer }, RANK);
}

function addInputs(panel: NotebookPanel): undefined {
  const hub = new InputHub(panel.sessionContext, connectionOf(panel.sessionContext));
  const createRenderer = (): InputRenderer => new InputRenderer(panel, hub);
  panel.content.rendermime.addFactory({ safe: true, mimeTypes: [INPUT_MIME], createRenderer }, RANK);
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'scaup-grid:plugin',
  description: 'Scrolls, sorts and filters whole results of the scaup kernel, and copies queries of answers to cells.',
  autoStart: true,
  activate: app => {
    app.docRegistry.addWidgetExtension('Notebook', { createNew: addGrid });
    app.docRegistry.addWidgetExtension('Notebook', { createNew: addAnswers });
    app.docRegistry.addWidgetExtension('Notebook', { createNew: addInputs });
    app.docRegistry.addWidgetExtension('Notebook', { createNew: followCitations });
    app.docRegistry.addWidgetExtension('Notebook', { createNew: removeLeftovers });
  }
};

export default [plugin, editorPlugin, stalePlugin];
