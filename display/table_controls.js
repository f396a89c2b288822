// Adds sorting, filtering and copying to the table just before this script.
// Every saved table carries a copy with its lines joined, so it is short, has semicolons
// everywhere and keeps its comments on lines of their own.
(root => {
  const table = root?.querySelector('table');
  if (!table || root.querySelector('input')) return;
  const body = table.tBodies[0], rows = [...body.rows], heads = [...table.rows[0].cells];
  const footer = root.lastChild;
  const text = cell => cell.querySelector('i') ? null : cell.dataset.whole || cell.title || cell.textContent;
  const order = (a, b) => (a > b) - (a < b);
  const natural = (a, b) => a.localeCompare(b, 'en', {numeric: true});
  const float = s => ({inf: Infinity, '-inf': -Infinity})[s] ?? +s;
  const year = s => /inf/.test(s) ? float(s.replace('inity', '')) : parseInt(s) * (/BC/.test(s) ? -1 : 1);
  const seconds = s => [...s.matchAll(/(-?)([\d.:]+) ?([ymd]?)/g)].reduce((sum, [, sign, n, unit]) =>
    sum + (sign + 1) * ({y: 360, m: 30, d: 1}[unit] * n * 86400 || n.split(':').reduce((t, part) => t * 60 + +part, 0)), 0);
  // The values of a DECIMAL column share one scale, so they compare exactly without the point.
  const whole = s => BigInt(s.replace('.', ''));
  const comparers = [
    [/[\]…]$/, natural],
    [/^(U?[A-Z]*INT(EGER)?$|BIGNUM|DECIMAL)/, (a, b) => /…/.test(a + b) ? natural(a, b) : order(whole(a), whole(b))],
    [/^(FLOAT|DOUBLE|REAL)/, (a, b) => isNaN(float(a)) - isNaN(float(b)) || order(float(a), float(b))],
    [/^(DATE|TIMESTAMP)/, (a, b) => order(year(a), year(b)) || order(a, b)],
    [/^INTERVAL/, (a, b) => order(seconds(a), seconds(b))],
    [/^(STRUCT|MAP)/, natural],
    [/^/, order],
  ];
  const add = (tag, properties, style) => {
    const element = footer.appendChild(Object.assign(document.createElement(tag), properties));
    element.style.cssText = 'margin-left:10px;font:inherit;color:inherit;background:none;' + style;
    return element;
  };
  const box = 'padding:1px 6px;border:1px solid #8886;border-radius:3px';
  const filter = add('input', {placeholder: 'Filter shown rows', ariaLabel: 'Filter shown rows'}, box);
  const copy = add('button', {textContent: 'Copy'}, box);
  const status = add('span', {role: 'status'}, '');
  const names = heads.map(head => [...head.childNodes].slice(0, -1).map(node => node.title || node.textContent).join(''));
  const arrow = document.createElement('span');
  let column = -1, direction = 0, compare;
  const update = () => {
    const wanted = filter.value.toLowerCase();
    const kept = rows.filter(row => [...row.cells].some(cell => `${cell.textContent}\n${cell.title}`.toLowerCase().includes(wanted)));
    if (direction) kept.sort((p, q) => {
      const a = text(p.cells[column]), b = text(q.cells[column]);
      return a === null || b === null ? (a === null) - (b === null) : direction * compare(a, b);
    });
    body.replaceChildren(...kept);
    status.textContent = wanted ? `${kept.length} of the ${rows.length} shown rows match` :
      direction ? `Sorted the ${rows.length} shown rows` : '';
  };
  heads.forEach((head, i) => {
    Object.assign(head, {tabIndex: 0, title: 'Sort the shown rows'}).style.cursor = 'pointer';
    head.onkeydown = event => {
      if (event.key !== 'Enter' || event.shiftKey) return;
      event.stopPropagation();
      head.click();
    };
    head.onclick = () => {
      direction = column === i ? [0, 1, -1][direction + 1] : 1;
      column = i;
      compare = comparers.find(([type]) => type.test(head.lastChild.textContent))[1];
      heads.forEach(other => other.ariaSort = null);
      head.ariaSort = ['descending', null, 'ascending'][direction + 1];
      arrow.textContent = [' ↓', '', ' ↑'][direction + 1];
      head.lastChild.before(arrow);
      update();
    };
  });
  filter.oninput = update;
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const field = s => {
    s = (s ?? '').replace(/^(?!-[\d.]+(e[-+]\d+)?$)[-+=@]/, "'$&");
    return /["\t\r\n]/.test(s) ? `"${s.replaceAll('"', '""')}"` : s;
  };
  copy.onclick = () => {
    const lines = [names, ...[...body.rows].map(row => [...row.cells].map(text))];
    // Unlike navigator.clipboard, this also works on a server reached by plain HTTP.
    document.addEventListener('copy', event => {
      event.clipboardData.setData('text/plain', lines.map(line => line.map(field).join('\t')).join('\n'));
      event.preventDefault();
      status.textContent = `Copied ${lines.length - 1} of the shown rows` +
        (body.querySelector('[data-cut]') ? ', with long values cut. %export writes them whole' : '');
    }, {once: true});
    document.execCommand('copy');
  };
})(document.currentScript?.previousElementSibling);
