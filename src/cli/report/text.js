// text.js - making elements, and colouring code. Text only ever becomes text nodes, so none can be markup.

const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part) => (part > 0 && part < 0.005 ? "<1%" : `${Math.round(100 * part)}%`);
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const largest = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 0);
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);

// Control characters would be invisible, and those for the direction of writing could reorder a line.
function visible(text) {
  return text.replace(/[\0-\x08\x0a-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0);
    return code < 32 ? String.fromCharCode(0x2400 + code) : `<U+${code.toString(16).toUpperCase().padStart(4, "0")}>`;
  });
}

// Children are nodes, strings, lists of those, or false to leave one out.
function fill(parent, ...children) {
  const kept = children.flat(Infinity).filter(Boolean);
  parent.replaceChildren(...kept.map((child) => (typeof child === "string" ? visible(child) : child)));
  return parent;
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  return fill(element, children);
}

function withProperties(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(`--${name}`, value);
  return element;
}

const inColour = (element, colour) => withProperties(element, { colour: `var(--${colour})` });

function link(text, action) {
  const button = make("button", "link", text);
  button.addEventListener("click", action);
  return button;
}

function grammar(parts) {
  const groups = Object.entries(parts).map(([name, pattern]) => `(?<${name}>${pattern.source})`);
  return new RegExp(groups.join("|"), "g");
}

const NUMBER = /\b(?:0x[\da-fA-F]+|\d+\.?\d*(?:[eE][-+]?\d+)?)[fuUlLh]*\b/;
const words = (list) => new RegExp(`\\b(?:${list.trim().split(/\s+/).join("|")})\\b`);

const GRAMMARS = {
  source: grammar({
    comment: /\/\/.*|\/\*.*?(?:\*\/|$)/,
    string: /"(?:\\.|[^"\\])*"/,
    control: words("if else for while do switch case default break continue return goto"),
    memory: /^\s*#\s*\w+/,
    keyword: words(`(?:__)?(?:kernel|global|local|constant|private|shared|device|restrict)(?:__)? const static inline
                    struct typedef template extern volatile layout uniform buffer readonly writeonly in out inout`),
    type: words(`u?(?:char|short|int|long|half|float|double|bool)\\d* void unsigned \\w+_t [iubd]?vec\\d d?mat[\\dx]+`),
    number: NUMBER,
  }),
  input: grammar({
    comment: /;.*|, !\w+ !\d+|^!.*|#dbg_.*/,
    string: /"(?:\\.|[^"\\])*"/,
    name: /[%@][-\w.$]+/,
    control: words("br ret switch call OpBranch\\w* OpReturn\\w* OpSwitch OpLabel OpFunctionCall"),
    memory: words("load store atomicrmw cmpxchg OpLoad OpStore OpAtomic\\w+"),
    keyword: /(?<== )\w+|\bOp[A-Z]\w+|^(?:define|declare)\b/,
    type: words("i\\d+ ptr half float double void"),
    number: NUMBER,
  }),
  ir: grammar({
    name: /%\d+/,
    type: /:\w+/,
    control: /\bb\d+\b|^(?:branch|jump|return|trap|barrier|unreachable)\b/,
    memory: words("load\\w* store atomic compare_swap"),
    keyword: /(?<== )\w+/,
    comment: /\b\w+=\w+/,
    number: NUMBER,
  }),
  code: grammar({ label: /\bL\d+\b/, comment: /\{.*\}/, name: /\b[a-z]+(?:\d+(?:\.\d+)?|\[\d+:\d+\])|<[\d;,]+>|\(\d+\|M\d+\)/, number: NUMBER }),
};

function colour(text, language) {
  const nodes = [];
  let done = 0;
  for (const match of text.matchAll(GRAMMARS[language])) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    nodes.push(text.slice(done, match.index), make("span", kind, match[0]));
    done = match.index + match[0].length;
  }
  return [nodes, text.slice(done)];
}
