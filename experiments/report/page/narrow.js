// What is wider than the window says so, and a table then keeps its rows' names in sight while the rest scrolls.
(() => {
  'use strict';
  const originals = new Map(); // of the cells that were rewritten: their children

  function rewrite(cell, text) {
    originals.set(cell, [...cell.childNodes]);
    cell.replaceChildren();
    if (text === null) cell.classList.add('emptied');
    else makeName('span', 'row-name', cell, text);
  }

  // The cells that name a row become one, since only one can stay at the edge.
  function joinNames(table) {
    const count = Number(table.dataset.names ?? 1), named = table.querySelector('tr[data-name]');
    for (const row of [table.tHead.lastElementChild, ...table.tBodies[0].rows]) {
      const cells = [...row.cells].slice(0, count), isHeading = row.parentNode === table.tHead;
      const texts = cells.map(cell => [...cell.childNodes].map(node => node.nodeName === 'BR' ? '\n' : node.textContent).join('')).filter(Boolean);
      const name = isHeading && named && count > 1 ? 'Cell' : row.dataset.name ?? texts.join(' · ');
      cells.forEach((cell, i) => rewrite(cell, i ? null : name));
    }
  }

  function restore() {
    for (const [cell, children] of originals) {
      cell.replaceChildren(...children);
      cell.classList.remove('emptied');
    }
    originals.clear();
    for (const cue of document.querySelectorAll('.cue')) cue.remove();
    for (const box of document.querySelectorAll('.cut, .more')) box.classList.remove('cut', 'more');
  }

  const overflows = box => box.clientWidth > 0 && box.scrollWidth > box.clientWidth + 1;
  const fadeEdge = box => box.classList.toggle('more', box.scrollLeft + box.clientWidth < box.scrollWidth - 2);

  function fit() {
    const boxes = [...document.querySelectorAll('.scroll')], lefts = boxes.map(box => box.scrollLeft);
    restore();
    const cut = boxes.filter(overflows), widths = cut.map(box => box.clientWidth);
    cut.forEach((box, i) => {
      box.classList.add('cut');
      box.style.setProperty('--view', `${widths[i]}px`);
      box.querySelectorAll('table').forEach(joinNames);
    });
    for (const box of cut.filter(overflows)) {
      const cue = make('span', 'cue', box.querySelector('caption') ?? box, 'Scroll sideways for more →');
      if (cue.parentNode === box) box.prepend(cue);
    }
    boxes.forEach((box, i) => { box.scrollLeft = lefts[i]; });
    cut.forEach(fadeEdge);
  }

  let width = innerWidth; // a phone's window also changes its height while it scrolls
  addEventListener('resize', () => {
    if (innerWidth !== width) fit();
    width = innerWidth;
  });
  addEventListener('scroll', event => event.target.matches?.('.cut') && fadeEdge(event.target), true);
  addEventListener('toggle', event => event.target.open && fit(), true);
  addEventListener('tableschange', fit);
  addEventListener('beforeprint', restore);
  addEventListener('afterprint', fit);
  fit();
})();
