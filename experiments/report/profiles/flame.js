// Zoom and search for the flame graphs that flame.c draws, in a page or in an SVG file of their own.
(() => {
  'use strict';
  const SVG = 'http://www.w3.org/2000/svg', HTML = 'http://www.w3.org/1999/xhtml';
  const HINT = 'Click a frame to zoom, or use the arrow keys and Enter.';
  const SLACK = 0.03; // positions are rounded to hundredths

  function make(namespace, name, parent, attributes = {}) {
    const element = parent.appendChild(document.createElementNS(namespace, name));
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }

  // Frames come callers first, so a frame's caller is the last one before it that lies lower.
  function readFrames(group) {
    const frames = [], open = [];
    for (const element of group.querySelectorAll('.frame')) {
      const [name, detail] = element.querySelector('title').textContent.split('\n');
      const [x, y, width] = ['x', 'y', 'width'].map(key => Number(element.getAttribute(key)));
      while (open.length && open.at(-1).y <= y) open.pop();
      const frame = {element, name, detail, x, y, width, caller: open.at(-1)};
      frames.push(frame);
      open.push(frame);
    }
    return frames;
  }

  function descends(frame, ancestor) {
    while (frame && frame !== ancestor) frame = frame.caller;
    return Boolean(frame);
  }

  function addControls(group) {
    const [left, top, width] = ['left', 'top', 'width'].map(key => Number(group.dataset[key]));
    const frames = readFrames(group);
    if (!frames.length) return;
    const holder = make(SVG, 'foreignObject', group.parentNode, {x: left, y: top, width, height: 26});
    const tools = make(HTML, 'div', holder, {class: 'tools'});
    const search = make(HTML, 'input', tools, {type: 'search', placeholder: 'Search', 'aria-label': 'Search functions'});
    const reset = make(HTML, 'button', tools, {type: 'button'});
    const status = make(HTML, 'output', tools);
    let current = frames[0], found = '';

    function say(frame) {
      status.textContent = frame ? `${frame.name}, ${frame.detail}` : found || HINT;
    }

    function zoom(target) {
      const view = target ?? {x: left, width}, scale = width / view.width;
      for (const frame of frames) {
        const inside = !target || descends(frame, target), below = !inside && descends(target, frame);
        const shown = Math.min(frame.width * scale, width);
        frame.element.classList.toggle('below', below);
        frame.element.classList.toggle('away', !inside && !below);
        frame.element.setAttribute('x', below ? left : left + (frame.x - view.x) * scale);
        frame.element.setAttribute('width', shown);
        if (shown >= 16 && !frame.element.querySelector('text'))
          make(SVG, 'text', frame.element, {x: 3, y: 11.5}).textContent = frame.name;
      }
      reset.disabled = !target;
      find();
    }

    function find() {
      const text = search.value.toLowerCase();
      let covered = 0, end = -Infinity, count = 0, outside = 0;
      for (const frame of frames) {
        const matches = text !== '' && frame.name.toLowerCase().includes(text);
        frame.element.classList.toggle('found', matches);
        count += matches;
        outside += matches && frame.element.classList.contains('away');
        if (matches && frame.x >= end - SLACK) { // a match above another is counted with it
          covered += frame.width;
          end = frame.x + frame.width;
        }
      }
      found = !text ? '' : covered ? `Matches cover ${(100 * covered / width).toFixed(1)}% of the graph.` : 'No match.';
      if (outside) found += ` ${outside === count ? 'All' : `${outside} of ${count}`} ${outside === 1 && count > 1 ? 'lies' : 'lie'} outside the zoom.`;
      say();
    }

    function select(frame) {
      if (!frame || frame.element.classList.contains('away')) return;
      current.element.classList.remove('current');
      current = frame;
      current.element.classList.add('current');
      say(current);
    }

    function press(event) {
      const row = frames.filter(frame => frame.y === current.y);
      const callees = frames.filter(frame => frame.caller === current && !frame.element.classList.contains('away'));
      const action = {
        ArrowLeft: () => select(row[row.indexOf(current) - 1]),
        ArrowRight: () => select(row[row.indexOf(current) + 1]),
        ArrowUp: () => select(callees.sort((a, b) => b.width - a.width)[0]),
        ArrowDown: () => select(current.caller),
        Enter: () => zoom(current),
        Escape: () => zoom(),
      }[event.key];
      if (!action) return;
      event.preventDefault();
      action();
    }

    for (const frame of frames) {
      frame.element.addEventListener('click', () => { zoom(frame); select(frame); if (found) say(); });
      frame.element.addEventListener('pointerenter', () => say(frame));
    }
    group.classList.add('live');
    group.setAttribute('tabindex', 0);
    group.addEventListener('pointerleave', () => say());
    group.addEventListener('focus', () => select(current));
    group.addEventListener('keydown', press);
    search.addEventListener('input', find);
    reset.addEventListener('click', () => zoom());
    reset.textContent = 'Reset zoom';
    reset.disabled = true;
    say();
  }

  document.querySelectorAll('.flame .frames').forEach(addControls);
})();
