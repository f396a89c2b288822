import type { CodeCell, ICodeCellModel } from '@jupyterlab/cells';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Kernel } from '@jupyterlab/services';

import { endsKernel } from './comm';

/** The metadata that display.Bundle.Passing sets. */
interface Marked {
  scaup?: { role?: string };
}

/** Takes away what says that a cell is still at work, once a stop or a restart has ended it. */
export function removeLeftovers(panel: NotebookPanel): undefined {
  const { sessionContext } = panel;
  const watch = (kernel: Kernel.IKernelConnection, { msg }: Kernel.IAnyMessageArgs): void => {
    if (msg.header.msg_type === 'input_request') {
      void kernel.info.then(info => info.implementation === 'scaup' && removePromptsWhenDone(panel));
    }
  };
  sessionContext.session?.kernel?.anyMessage.connect(watch, panel);
  sessionContext.kernelChanged.connect((_, { oldValue, newValue }) => {
    newValue?.anyMessage.connect(watch, panel);
    if (oldValue) {
      removeProgress(panel);
    }
  }, panel);
  sessionContext.statusChanged.connect((_, status) => {
    if (endsKernel(status)) {
      removeProgress(panel);
    }
  }, panel);
}

/** A kernel takes its own progress bars away, unless it is restarted or dies first. */
function removeProgress({ model }: NotebookPanel): void {
  for (const cell of model?.cells ?? []) {
    if (cell.type === 'code') {
      const { outputs } = cell as ICodeCellModel;
      const all = outputs.toJSON();
      const kept = all.filter(({ metadata }) => (metadata as Marked | undefined)?.scaup?.role !== 'progress');
      if (kept.length < all.length) {
        outputs.fromJSON(kept);
      }
    }
  }
}

/** JupyterLab removes a prompt only when it is answered, and the protocol has no way to withdraw one. */
function removePromptsWhenDone({ content }: NotebookPanel): void {
  for (const cell of content.widgets.filter(widget => widget.model.type === 'code')) {
    const area = (cell as CodeCell).outputArea;
    const future = area.future as CodeCell['outputArea']['future'] | null;
    const remove = (): void => {
      // A later run of the cell may have a prompt of its own by now.
      if (!area.isDisposed && area.future === future) {
        const prompts = area.widgets.filter(item => item.hasClass('jp-OutputArea-stdin-item'));
        if (prompts.some(prompt => prompt.node.contains(document.activeElement))) {
          cell.node.focus();
        }
        prompts.forEach(prompt => prompt.dispose());
      }
    };
    if (future && !future.isDisposed) {
      future.done.then(remove, remove);
    }
  }
}
