// Lets the reader reorder the changes. The data come from explorer.c; a set of changes is a bit mask.
(() => {
  'use strict';
  const WIDEST_LINEAR = 8;

  const shellWord = text => /^[\w.,:+@/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

  // Numbers, and the text for those that explorer.c had no room to write.
  class OrderData {
    constructor(data) {
      Object.assign(this, data);
    }

    allows(set) { return this.states[set] !== 'x'; }
    fails(set) { return this.states[set] < 'a'; }
    value(set) { return this.linear ? this.baseline + this.gains[set] : this.baseline * Math.exp(this.gains[set]); }
    shown(gain) { return this.linear ? gain : 100 * Math.expm1(gain); }
    gain(set, change) { return this.shown(this.gains[set | 1 << change] - this.gains[set]); }

    mark(...sets) {
      const states = sets.map(set => this.states[set].toLowerCase());
      return states.includes('a') ? '‡' : states.includes('p') ? '†' : '';
    }

    gainText(gain) {
      const decimals = Math.abs(gain) < 9.95 ? 1 : 0;
      const digits = this.linear ? {maximumSignificantDigits: 3} : {minimumFractionDigits: decimals, maximumFractionDigits: decimals};
      return gain.toLocaleString('en', {signDisplay: 'exceptZero', ...digits}) + (this.linear ? '' : '%');
    }

    valueText(set) {
      return this.values[set] ?? this.value(set).toLocaleString('en', {maximumSignificantDigits: 3}) + this.mark(set);
    }

    step(set, change) {
      const [text, range, tone] = this.steps[`${set},${change}`] ??
        [this.gainText(this.gain(set, change)) + this.mark(set, set | 1 << change), null, ''];
      return {text, range, tone};
    }

    permits(sequence) {
      let set = 0;
      return sequence.every(change => this.allows(set |= 1 << change));
    }

    // The mean gain in hand while the work is under way.
    score(sequence) {
      let set = 0, sum = 0, costs = 0;
      for (const change of sequence) {
        sum += this.changes[change].cost * this.gains[set];
        costs += this.changes[change].cost;
        set |= 1 << change;
      }
      return this.shown(sum / costs);
    }
  }

  // Gives a function from a number to its place, in percent, between the least and the greatest of NUMBERS. If
  // SIZE makes ratios of them, and those lie far apart, the scale is logarithmic, as in the charts.
  function scale(numbers, size) {
    const least = numbers.reduce((a, b) => Math.min(a, b)), most = numbers.reduce((a, b) => Math.max(a, b));
    const logarithmic = size && size(most) > WIDEST_LINEAR * size(least);
    const along = logarithmic ? number => Math.log(size(number)) : number => number;
    return Object.assign(number => 100 * (along(number) - along(least)) / (along(most) - along(least) || 1), {logarithmic});
  }

  function stretch(element, from, to) {
    element.style.left = `${Math.min(from, to)}%`;
    element.style.width = `${Math.abs(to - from)}%`;
  }

  class Explorer {
    constructor(root) {
      const data = this.data = new OrderData(JSON.parse(root.querySelector('script').textContent));
      const ends = data.changes.flatMap((change, i) => [data.gain(change.least, i), data.gain(change.most, i)]);
      this.placeValue = scale(data.gains.map((_, set) => data.value(set)), !data.linear && (value => value));
      this.placeGain = scale([0, ...ends], !data.linear && (percent => 100 + percent));
      this.sequence = data.orders[0].sequence;

      if (data.context) make('h3', '', root, `At ${data.context}`);
      this.addPresets(make('div', 'presets', root));
      this.addHeadings(root);
      this.list = make('ol', '', root);
      this.rows = data.changes.map((change, i) => this.addRow(change, i));
      this.addTotal(make('div', 'row total', root));
      this.score = make('p', 'score', root);
      this.command = make('code', 'command', make('p', 'note', root));
      this.notes = make('p', 'note', root);
      this.speech = make('p', 'speech', root);
      this.speech.setAttribute('aria-live', 'polite');
      this.show();
      root.hidden = false;
    }

    addPresets(parent) {
      make('span', 'note', parent, 'Drag a change, or select it and press ↑ or ↓. Or show:');
      this.presets = this.data.orders.map(order => {
        const button = make('button', '', parent, order.name);
        button.addEventListener('click', () => {
          this.sequence = order.sequence;
          this.show();
          this.speech.textContent = this.score.textContent;
        });
        return button;
      });
    }

    addHeadings(root) {
      const headings = make('div', 'row headings', root), baseline = make('div', 'row baseline', root);
      const titles = {name: 'Change', gain: 'Gain here', value: this.data.metric, track: 'Ladder', range: 'Gain at any place'};
      if (this.placeValue.logarithmic) titles.track += ' (log scale)';
      if (this.placeGain.logarithmic) titles.range += ' (log scale)';
      for (const [className, title] of Object.entries(titles)) make('span', className, headings, title);
      make('span', 'name', baseline, 'baseline');
      make('span', 'value', baseline, this.data.valueText(0) + (this.data.fails(0) ? ' !' : ''));
    }

    addTotal(row) {
      const all = this.data.gains.length - 1, [text, range, tone] = this.data.total;
      make('b', '', make('span', 'name', row), 'total');
      const gain = make('span', 'gain', row);
      make('b', tone, gain, text);
      make('small', '', gain, range);
      make('b', '', make('span', 'value', row), this.data.valueText(all) + (this.data.fails(all) ? ' !' : ''));
    }

    // It stays marked without the focus, which a browser shows only to those who use the keyboard.
    select(change) {
      this.rows.forEach((row, i) => row.item.setAttribute('aria-current', i === change));
      this.rows[change].item.focus({preventScroll: true});
    }

    addRow(change, index) {
      const data = this.data, item = make('li', 'row', this.list), grip = make('span', 'grip', item);
      item.tabIndex = 0;
      for (const [symbol, word, offset] of [['▲', 'earlier', -1], ['▼', 'later', 1]]) {
        const button = make('button', '', grip, symbol);
        button.tabIndex = -1;
        button.setAttribute('aria-label', `Make ${change.name} ${word}`);
        button.addEventListener('click', () => this.move(index, this.sequence.indexOf(index) + offset));
      }
      const name = make('span', 'name', item);
      makeName('b', '', name, change.name);
      if (change.about) make('small', '', name, change.about);
      const gain = make('span', 'gain', item), value = make('span', 'value', item);
      const bar = make('i', 'bar', make('span', 'track', item));
      const range = make('span', 'range', item), rail = make('span', 'rail', range);
      const [least, most] = [change.least, change.most].map(set => data.gain(set, index));
      stretch(make('i', 'zero', rail), this.placeGain(0), this.placeGain(0));
      stretch(make('i', 'reach', rail), this.placeGain(least), this.placeGain(most));
      const texts = [change.least, change.most].map(set => data.step(set, index).text);
      const summary = make('small', '', range);
      if (change.ranged) make('span', 'extremes', summary, `${texts.join(' to ')};`).after(' ');
      make('span', '', summary, `order-free ${change.credit}`);
      rail.style.visibility = change.ranged ? '' : 'hidden';

      item.addEventListener('focusin', () => this.select(index));
      item.addEventListener('keydown', event => this.press(event, index));
      item.addEventListener('pointerdown', event => this.drag(event, index));
      return {item, value, bar, figures: [gain, value, range], text: make('b', '', gain), interval: make('small', '', gain), dot: make('i', 'dot', rail)};
    }

    press(event, change) {
      const place = this.sequence.indexOf(change);
      const target = {ArrowUp: place - 1, ArrowDown: place + 1, Home: 0, End: this.sequence.length - 1}[event.key];
      if (target === undefined) return;
      event.preventDefault();
      this.move(change, target);
    }

    // A finger drags only by the name, so that the rest of the row still scrolls the page.
    drag(start, change) {
      const item = this.rows[change].item;
      if (start.button || start.target.closest('button') || (start.pointerType === 'touch' && !start.target.closest('.name'))) return;
      // The places are those that the rows had at the start, or rows of unequal heights would swap back and forth.
      const bottoms = this.sequence.slice(0, -1).map(other => this.rows[other].item.getBoundingClientRect().bottom + scrollY);
      const follow = event => this.move(change, bottoms.filter(bottom => bottom < event.pageY).length);
      this.select(change);
      item.setPointerCapture(start.pointerId);
      item.classList.add('dragged');
      item.addEventListener('pointermove', follow);
      item.addEventListener('pointerup', follow);
      item.addEventListener('lostpointercapture', () => {
        item.removeEventListener('pointermove', follow);
        item.removeEventListener('pointerup', follow);
        item.classList.remove('dragged');
      }, {once: true});
    }

    // Goes as far towards TARGET as the matrix's constraints let it.
    move(change, target) {
      const place = this.sequence.indexOf(change), name = this.data.changes[change].name;
      if (target === place || target < 0 || target >= this.sequence.length) return;
      const placedAt = index => {
        const sequence = this.sequence.filter(other => other !== change);
        sequence.splice(index, 0, change);
        return sequence;
      };
      let reached = target;
      while (reached !== place && !this.data.permits(placedAt(reached))) reached += Math.sign(place - target);
      this.sequence = placedAt(reached);
      this.show(change);
      this.select(change);
      this.speech.textContent = reached === target
        ? `${name} is now step ${reached + 1}, and gives ${this.rows[change].text.textContent}.`
        : `The constraints rule out making ${name} ${target < place ? 'earlier' : 'later'} than step ${reached + 1}.`;
    }

    showRow(change, set) {
      const data = this.data, row = this.rows[change], next = set | 1 << change, step = data.step(set, change);
      row.text.textContent = step.text;
      row.text.className = step.tone;
      row.interval.textContent = step.range ?? '';
      row.value.textContent = data.valueText(next) + (data.fails(next) ? ' !' : '');
      row.bar.className = `bar ${step.tone} ${data.mark(set, next) ? 'unmeasured' : ''}`;
      stretch(row.bar, this.placeValue(data.value(set)), this.placeValue(data.value(next)));
      row.dot.style.left = `${this.placeGain(data.gain(set, change))}%`;
      return step.range !== null;
    }

    showNotes(allIntervals) {
      const data = this.data, shows = mark => this.rows.some(row => row.figures.some(figure => figure.textContent.includes(mark)));
      this.notes.textContent = [
        `${data.sample}.`,
        shows('†') && data.predicted,
        shows('‡') && data.assumed,
        (shows('!') || data.fails(0)) && '! Every trial of this combination failed, so it may not work at all.',
        !allIntervals && 'With this many changes the page holds only some intervals; the command above gives all.',
      ].filter(Boolean).join(' ');
    }

    // The row that is HELD stays in the document, or it would lose the focus and the pointer.
    show(held = this.sequence.find(change => this.rows[change].item === document.activeElement) ?? this.sequence[0]) {
      const data = this.data, items = this.sequence.map(change => this.rows[change].item);
      const place = this.sequence.indexOf(held);
      items[place].before(...items.slice(0, place));
      items[place].after(...items.slice(place + 1));

      let set = 0, allIntervals = true;
      for (const change of this.sequence) {
        allIntervals = this.showRow(change, set) && allIntervals;
        set |= 1 << change;
      }
      data.orders.forEach((order, i) => this.presets[i].setAttribute('aria-pressed', `${order.sequence}` === `${this.sequence}`));
      this.score.textContent = `Mean gain in hand while the work is under way: ${data.gainText(data.score(this.sequence))}.`;
      this.command.textContent = `perfexp orderings ${data.source} --order ${shellWord(this.sequence.map(change => data.changes[change].factor).join(','))}`;
      this.showNotes(allIntervals);
    }
  }

  document.querySelectorAll('.explorer').forEach(root => new Explorer(root));
})();
