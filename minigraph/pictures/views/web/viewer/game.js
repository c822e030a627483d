// The student as scheduler. Python holds the game. This class shows it and sends the moves.
import { button, element, onKeys } from "./dom.js";
import { Footer } from "./footer.js";
import { Stage } from "./stage.js";

export class Game {
  constructor(send) {
    this.send = send;
    this.goal = element("p", "mg-title");
    this.status = element("p", "mg-status");
    this.status.role = "status";
    this.choices = element("div", "mg-choices");
    this.undo = button("undo", "Undo (U)", () => send({ move: "undo" }));
    this.reset = button("reset", "Reset (R)", () => send({ move: "reset" }));
    this.board = element("div", "mg-half");
    this.root = element("div", "mg mg-game");
    this.footer = new Footer(this);
    const controls = element("div", "mg-controls", this.status, this.undo, this.reset);
    this.root.append(this.goal, controls, this.choices, this.board, this.footer.root);
    this.root.addEventListener("mg-view", () => this.markChoices());
    this.root.addEventListener("mg-choose", ({ detail }) => {
      this.choose(this.data.choices.findIndex((choice) => choice.nodes.includes(detail)));
    });
    this.root.role = "group";
    this.root.ariaLabel = "A game. The number keys fire a ready op.";
    this.keys = { ...this.footer.keys, u: () => this.undo.click(), r: () => this.reset.click() };
    for (let digit = 1; digit <= 9; digit++) this.keys[digit] = () => this.choose(digit - 1);
    onKeys(this.root, this.keys);
  }

  show(data) {
    const hadFocus = this.root.contains(document.activeElement);
    this.data = data;
    this.goal.textContent = data.goal;
    this.status.textContent = data.status;
    this.root.dataset.result = data.result;
    this.undo.disabled = this.reset.disabled = data.moves === 0;
    this.choices.replaceChildren(...data.choices.map((choice, at) => this.makeButton(choice, at)));
    const stage = new Stage(data);
    stage.graph.show({ everyNode: this.footer.checkbox.checked, scope: this.graphs?.[0].scope ?? null });
    Object.assign(this, { graphs: [stage.graph], viewports: stage.viewports, notes: [data.note] });
    this.board.replaceChildren(stage.root);
    stage.arrange();
    stage.show(data.last);
    this.footer.describe();
    this.markChoices();
    if (hadFocus) this.root.focus({ preventScroll: true });
  }

  makeButton({ label }, index) {
    const made = button(label, `Fire ${label}`, () => this.choose(index));
    if (index < 9) made.prepend(element("kbd", "", index + 1));
    return made;
  }

  markChoices() {
    const choosable = new Set(this.data.choices.flatMap((choice) => choice.nodes));
    for (const node of this.board.querySelectorAll(".node")) {
      node.classList.toggle("choosable", choosable.has(node.dataset.op));
    }
  }

  // `turn` lets Python ignore a click that was meant for an earlier position.
  choose(index) {
    if (this.data.choices[index]) this.send({ move: "choose", index, turn: this.data.moves });
  }
}
