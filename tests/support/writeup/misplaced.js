// Names all that a reader could not read: text that is cut off or lies on something, and a table or chart that is wider
// than the window with no cue, or that loses its rows' names when it is scrolled.
(async () => {
  for (const details of document.querySelectorAll('details')) details.open = true;
  await new Promise(resolve => setTimeout(() => requestAnimationFrame(resolve)));
  const found = [], all = (selector, parent = document) => [...parent.querySelectorAll(selector)];
  const boxOf = element => element.getBoundingClientRect();
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
                         Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;

  function pointsOf(path) {
    const length = path.getTotalLength(), matrix = path.getScreenCTM();
    return Array.from({length: 41}, (_, i) => path.getPointAtLength(length * i / 40)).map(
      ({x, y}) => new DOMPoint(x, y).matrixTransform(matrix));
  }

  for (const chart of all('svg.chart').filter(each => boxOf(each).width)) {
    const frame = boxOf(chart), texts = all('text', chart).filter(text => !text.closest('.frame')), boxes = texts.map(boxOf);
    const level = i => !texts[i].closest('[transform]');
    const lines = chart.closest('[data-chart^="interaction"]') ? all('path:is(.series0, .series1)', chart).flatMap(pointsOf) : [];
    // Firefox's box of a path has room for the sharpest corner that its stroke could have.
    const marks = (chart.closest('[data-chart="tradeoff"]') ? all('[data-cells] path', chart) : []).map(boxOf).map(
      box => new DOMRect(box.x + box.width / 2 - 4, box.y + box.height / 2 - 4, 8, 8));
    boxes.forEach((box, i) => {
      const say = fault => found.push(`${chart.getAttribute('aria-label')}: "${texts[i].textContent}" ${fault}`);
      if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom) say('is cut');
      if (boxes.some((other, j) => j < i && level(i) && level(j) && meet(other, box))) say('lies on other text');
      if (lines.some(at => at.x > box.left && at.x < box.right && at.y > box.top + 2 && at.y < box.bottom - 2)) say('lies on a line');
      if (marks.some(mark => meet(mark, box))) say('lies on a mark');
    });
  }

  const page = document.documentElement, inView = box => box.width > 0 && box.left >= -1 && box.right <= page.clientWidth + 1;
  if (page.scrollWidth > page.clientWidth) found.push('the page scrolls sideways');
  for (const box of all('.scroll, pre').filter(each => each.scrollWidth > each.clientWidth + 1)) {
    const title = box.querySelector('caption, .heading')?.textContent ?? box.textContent, cue = box.querySelector('.cue');
    if (!cue || !inView(boxOf(cue))) found.push(`${title}: is cut with no cue`);
    box.scrollLeft = box.scrollWidth;
    const names = all('tbody td:first-child', box);
    if (names.some(cell => !inView(boxOf(cell)) || !cell.textContent || boxOf(cell).width > page.clientWidth / 2))
      found.push(`${title}: loses its rows' names`);
    if (!all('caption, .note', box).map(boxOf).every(inView)) found.push(`${title}: loses its title or notes`);
    box.scrollLeft = 0;
  }

  for (const row of all('.explorer .row')) {
    const boxes = all(':scope > span', row).flatMap(part => {
      const range = document.createRange();
      range.selectNodeContents(part);
      return part.textContent && boxOf(part).width ? [range.getBoundingClientRect()] : [];
    });
    if (!boxes.every((box, i) => inView(box) && !boxes.slice(0, i).some(other => meet(box, other))))
      found.push(`the explorer's row ${row.textContent} is cramped`);
  }
  return found;
})()
