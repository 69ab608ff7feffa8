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

  function addButton(bar, label, flavours) {
    const button = bar.appendChild(document.createElement('button'));
    button.textContent = label;
    button.addEventListener('click', () => {
      button.textContent = copy(flavours()) ? 'Copied' : 'Cannot copy';
      setTimeout(() => { button.textContent = label; }, 1500);
    });
  }

  for (const block of document.querySelectorAll('.block')) {
    const bar = block.appendChild(document.createElement('div'));
    const code = block.querySelector('code'), data = block.querySelector('script');
    bar.className = 'copy';
    if (code) {
      addButton(bar, 'Copy', () => ({'text/plain': code.textContent}));
      continue;
    }
    const texts = JSON.parse(data.textContent);
    for (const [format, text] of Object.entries(texts)) addButton(bar, `Copy as ${format}`, () => ({'text/plain': text}));
    addButton(bar, 'Copy as a table', () => ({'text/html': block.firstElementChild.innerHTML, 'text/plain': texts.Markdown}));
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
