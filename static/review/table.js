// The table in which many words are decided with one key.

export class DecisionTable {
  constructor(dialog) {
    this.dialog = dialog;
    dialog.addEventListener("change", ({ target }) => this.#updateSelection(target));
  }

  get isOpen() {
    return this.dialog.open;
  }

  get checkboxes() {
    return [...this.dialog.querySelectorAll("tbody input")];
  }

  /** The keys of the words that the table has leased. */
  get keys() {
    return this.checkboxes.map((checkbox) => checkbox.dataset.key);
  }

  /** The checked rows, each as {key, text, proposal, stamp}. */
  get selectedRows() {
    return this.checkboxes.filter((checkbox) => checkbox.checked).map((checkbox) => ({ ...checkbox.dataset }));
  }

  /** The offered policy as {search, old, new, exceptions}, or undefined. `exceptions` holds the unchecked keys. */
  get policy() {
    const offer = this.dialog.querySelector("[data-search]")?.dataset;
    return (
      offer && {
        ...offer,
        exceptions: this.checkboxes.filter((checkbox) => !checkbox.checked).map((checkbox) => checkbox.dataset.key),
      }
    );
  }

  open(html) {
    this.dialog.innerHTML = html;
    this.dialog.showModal();
  }

  close() {
    this.dialog.close();
    this.dialog.replaceChildren();
  }

  moveFocus(steps) {
    const checkboxes = [...this.dialog.querySelectorAll("input")];
    checkboxes[
      Math.min(Math.max(checkboxes.indexOf(document.activeElement) + steps, 0), checkboxes.length - 1)
    ].focus();
  }

  toggle() {
    if (this.dialog.contains(document.activeElement) && document.activeElement.matches("input"))
      document.activeElement.click();
  }

  #updateSelection(checkbox) {
    if (checkbox.matches("[data-all]"))
      for (const rowCheckbox of this.checkboxes) rowCheckbox.checked = checkbox.checked;
    this.dialog.querySelector("[data-selected-count]").textContent = this.selectedRows.length;
  }
}
