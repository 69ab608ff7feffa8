// For this and the other scripts of the page.
function make(name, className, parent, text) {
  const element = parent.appendChild(document.createElement(name));
  if (className) element.className = className;
  if (text !== undefined) element.textContent = text;
  return element;
}

// As make, for a name such as a=1,b=2: if it is too long for a line, it breaks after its punctuation.
function makeName(name, className, parent, text) {
  const parts = text.split(/(?<=[=_])|(?<=[,.])(?!\d)/);
  make(name, className, parent).append(...parts.flatMap((part, i) => i ? [document.createElement('wbr'), part] : [part]));
}

// Copy buttons, and printing with everything unfolded.
(() => {
  'use strict';

  // Unlike navigator.clipboard, this also works on a page served over plain HTTP.
  function copy(flavours) {
    const fill = event => {
      for (const [type, text] of Object.entries(flavours)) event.clipboardData.setData(type, text);
      event.preventDefault();
    };
    document.addEventListener('copy', fill);
    const copied = document.execCommand('copy');
    document.removeEventListener('copy', fill);
    return copied;
  }

  // The outcome is told after the last button, so that none moves under the pointer.
  function addButtons(bar, buttons) {
    let timer;
    for (const [label, done, flavours] of buttons) {
      make('button', '', bar, label).addEventListener('click', () => {
        outcome.textContent = copy(flavours) ? done : 'Cannot copy';
        clearTimeout(timer);
        timer = setTimeout(() => { outcome.textContent = ''; }, 2500);
      });
    }
    const outcome = make('output', '', bar);
  }

  for (const block of document.querySelectorAll('.block')) {
    const bar = make('div', 'copy', block), code = block.querySelector('pre code'), data = block.querySelector('script');
    if (code) {
      addButtons(bar, [['Copy', 'Copied', {'text/plain': code.textContent}]]);
      continue;
    }
    const texts = JSON.parse(data.textContent);
    const html = block.firstElementChild.innerHTML.replace(/<(tr|table)( data-\w+="[^"]*")+>/g, '<$1>');
    addButtons(bar, [
      ...Object.entries(texts).map(([format, text]) => [`Copy as ${format}`, `Copied as ${format}`, {'text/plain': text}]),
      ['Copy as a table', 'Copied as a table', {'text/html': html, 'text/plain': texts.Markdown}],
    ]);
  }

  let folded = [];
  addEventListener('beforeprint', () => {
    folded = [...document.querySelectorAll('details:not([open])')];
    for (const details of folded) details.open = true;
  });
  addEventListener('afterprint', () => {
    for (const details of folded) details.open = false;
  });
})();
