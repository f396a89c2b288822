import type { NotebookPanel } from '@jupyterlab/notebook';

/** Makes each cited value lead to its cell of a query's result. JupyterLab opens no fold, and would change the URL. */
export function followCitations({ content }: NotebookPanel): undefined {
  content.node.addEventListener('click', follow, true);
  content.node.addEventListener('keydown', event => event.key === 'Enter' && !event.shiftKey && follow(event), true);
}

function follow(event: Event): void {
  const link = (event.target as Element).closest('.jp-OutputArea a[href^="#scaup-"]');
  // An untrusted notebook loses its ids, and keeps its classes.
  const name = link?.getAttribute('href')?.slice(1) ?? '';
  const target = link?.closest('.jp-OutputArea')?.getElementsByClassName(name)[0];
  if (!(target instanceof HTMLElement)) {
    return;
  }
  event.preventDefault();
  event.stopPropagation();
  for (let fold = target.closest('details'); fold; fold = fold.parentElement?.closest('details') ?? null) {
    fold.open = true;
  }
  target.tabIndex = -1;
  target.classList.add('scaup-grid-cited');
  target.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  target.focus({ preventScroll: true });
}
