// The button beside a command. The Clipboard API is missing on plain http, so it selects.
addEventListener("click", ({ target: button }) => {
  if (!button.matches(".typed > .copy")) return;
  getSelection().selectAllChildren(button.parentElement.querySelector("kbd"));
  if (!document.execCommand("copy")) return; // It stays selected, for Ctrl-C.
  getSelection().removeAllRanges();
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
});
