// Shows one cell's trials and what was read back on its hosts. Rows of tables and marks of charts lead here. The data
// come from tracer.c; a cell's levels are numbers with dots between them, and in a pattern * stands for any.
(() => {
  'use strict';
  const REACH = 14; // pixels from a mark, for a finger
  const root = document.querySelector('.tracer');
  if (!root) return;
  const data = JSON.parse(root.querySelector('script').textContent);
  const cells = data.cells.sort((a, b) => a.levels.localeCompare(b.levels, 'en', {numeric: true}));
  const choice = make('select', '', make('label', '', root, 'Cell '));
  const remark = make('p', 'remark', root), view = make('div', '', root);

  function matching(pattern) {
    const wanted = pattern.split('.');
    return cells.filter(cell => cell.levels.split('.').every((level, i) => wanted[i] === '*' || wanted[i] === level));
  }

  // A column is [TITLE, TEXTS, CLASS], and is left out if it is empty. A text may be prose and code in turn.
  function addTable(title, columns, names, notes) {
    const box = make('div', 'scroll', view), table = make('table', '', box), shown = columns.filter(column => column[1].some(Boolean));
    box.tabIndex = 0;
    table.dataset.names = names;
    make('caption', '', table, title);
    const headings = table.createTHead().insertRow(), body = table.createTBody();
    for (const [heading, , look] of shown) make('th', look === 'number' ? look : '', headings, heading).scope = 'col';
    columns[0][1].forEach((_, i) => {
      const row = body.insertRow();
      for (const [, texts, look] of shown) {
        const pieces = [texts[i] || ''].flat(), cell = make('td', look ?? (pieces.join('').length > 20 ? 'long' : ''), row);
        pieces.forEach((piece, place) => place % 2 ? make('code', '', cell, piece) : cell.append(piece));
      }
    });
    if (notes.some(Boolean)) make('p', 'note', box, notes.filter(Boolean).join(' '));
    return body;
  }

  function addTrials(cell, chosen) {
    const part = index => cell.trials.map(trial => trial[index]);
    const body = addTable(`The trials of ${cell.name}`, [
      [data.noun, part(0), 'number'], ['Round', part(1), 'number'],
      ...data.metrics.map((metric, i) => [metric, part(2).map(values => values[i]), 'number']),
      ['Flags', part(3)], ['Failure', part(4)],
    ], 1, [cell.count > cell.trials.length && `These are the first ${cell.trials.length} of ${cell.count}.`]);
    body.rows[part(0).indexOf(chosen)]?.setAttribute('aria-current', true);
  }

  function addReadings(cell) {
    const rows = cell.readings.filter((_, i) => i % 2 === 0).map(index => data.readings[index]);
    const counts = cell.readings.filter((_, i) => i % 2).map(trials => `${trials} of ${cell.count}`);
    if (!rows.length) return;
    addTable('What was read back on its hosts', [
      ...['Host', 'Setting', 'Wanted', 'Observed', 'Status'].map((title, i) => [title, rows.map(row => row[i])]),
      ['Trials', counts, 'number'],
    ], 2, [rows.some(row => row[1].endsWith('(not set)')) && data.unset]);
  }

  function show(cell, trial) {
    choice.selectedIndex = cells.indexOf(cell);
    view.replaceChildren();
    if (cell) {
      addTrials(cell, trial);
      addReadings(cell);
    }
    dispatchEvent(new Event('tableschange'));
  }

  function offer(found) {
    remark.textContent = found.length ? '' : 'No trial of that cell is in this page.';
    if (found.length < 2) return;
    remark.textContent = `That number rests on ${found.length} cells: `;
    for (const cell of found.slice(0, 16)) make('button', '', remark, cell.name).addEventListener('click', () => show(cell));
    if (found.length > 16) remark.append(' and others.');
  }

  // The reader's Back button returns to the mark.
  function follow({cells: pattern, trial}) {
    const number = Number(trial), holds = cell => cell.trials.some(each => each[0] === number);
    const found = pattern === undefined ? cells.filter(holds) : matching(pattern), heading = root.closest('main').querySelector('#cells-and-trials');
    offer(found);
    if (!found.length && trial) remark.textContent = `${data.noun} ${trial} is not in this page; perfexp export ${data.source} --table trials lists all.`;
    show(found[0], number);
    history.pushState(null, '', `#${heading.id}`);
    heading.scrollIntoView();
    choice.focus({preventScroll: true});
  }

  function* marksOf(chart) {
    for (const mark of chart.querySelectorAll('[data-cells] :is(path, rect), [data-trial] path'))
      yield {box: mark.getBoundingClientRect(), link: mark.closest('[data-cells], [data-trial]').dataset};
    for (const dots of chart.querySelectorAll('[data-trials]')) {
      const trials = dots.dataset.trials.split(' '), matrix = dots.getScreenCTM();
      for (const [i, [, x, y]] of [...dots.getAttribute('d').matchAll(/M(\d+) (\d+)/g)].entries()) {
        const at = new DOMPoint(x, y).matrixTransform(matrix);
        yield {box: new DOMRect(at.x, at.y), link: {trial: trials[i]}};
      }
    }
  }

  // Of marks that the pointer is on, the smallest: a dot, and not the line through it.
  function nearest(chart, {clientX: x, clientY: y}) {
    let best = {distance: REACH};
    for (const {box, link} of marksOf(chart)) {
      const distance = Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom)) +
        Math.min(box.width + box.height, 400) / 100;
      if (distance < best.distance) best = {distance, link};
    }
    return best.link;
  }

  for (const chart of document.querySelectorAll('svg.chart:not(.flame)')) {
    chart.addEventListener('click', event => {
      const link = nearest(chart, event);
      if (link) follow(link);
    });
  }
  for (const table of document.querySelectorAll('table:has(tr[data-cells])')) {
    const choose = event => {
      const row = event.target.closest('tr[data-cells]');
      if (row && (event.key ? event.key === 'Enter' : getSelection().isCollapsed)) follow(row.dataset);
    };
    for (const row of table.tBodies[0].rows) row.tabIndex = 0;
    table.addEventListener('click', choose);
    table.addEventListener('keydown', choose);
    make('p', 'note', table.parentNode, 'Choose a row to see its cell.');
  }

  for (const cell of cells) choice.add(new Option(cell.name));
  choice.addEventListener('change', () => {
    remark.textContent = '';
    show(cells[choice.selectedIndex]);
  });
  root.hidden = false;
  show(matching(data.first)[0] ?? cells[0]);
})();
