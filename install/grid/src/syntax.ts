import type { StreamParser, StringStream } from '@codemirror/language';

import { KEYWORDS, SOFT_KEYWORDS, TYPES } from './keywords';

/** Reads a cell as the kernel's magics/parse.go and sqltext/lex.go do, a token at a time. */

type Style = string | null;
type Reader = (stream: StringStream, state: State) => Style;

interface State {
  /** Reads the lines to come. `line`, if set, reads the rest of this one first. */
  body: Reader;
  line: Reader | null;
  /** What ends the string or quoted name that is open, and how many block comments are. */
  closer: string;
  backslashEscapes: boolean;
  comments: number;
  /** The last token of the statement or of the magic's line, or empty at its start. */
  previous: string;
  /** What opened the report's block that this line is in. */
  fence: string;
}

const MAGIC = 'meta';
const FLAG = 'attributeName';
const VARIABLE = 'variableName.special';
const BUILTIN = 'variableName.standard';

const WORD = /^[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_$]*/u;
const PLACEHOLDER = /^\{\{.*?\}\}/;
const OPTION = /^--[a-z][\w-]*/i;

/** Consumes a match, and returns its text. */
function take(stream: StringStream, pattern: RegExp): string {
  return (stream.match(pattern) as RegExpMatchArray | null)?.[0] ?? '';
}

const before = (stream: StringStream): string => stream.string.slice(0, stream.pos);

function sql(stream: StringStream, state: State): Style {
  if (state.comments > 0) {
    return blockComment(stream, state);
  }
  if (state.closer) {
    return quoted(stream, state);
  }
  if (stream.eatSpace()) {
    return null;
  }
  const startsLine = stream.column() === stream.indentation();
  // JupySQL's and papermill's cells have Python's comments.
  if (stream.match(/^--.*/) || (startsLine && stream.match(/^#(?!\d).*/))) {
    return 'comment';
  }
  if (stream.match('/*')) {
    state.comments = 1;
    return blockComment(stream, state);
  }
  if (!state.fence && (startsLine || !state.previous) && stream.match(/^%%?[a-z]\w*/i)) {
    return beginMagic(stream.current(), state);
  }
  const style = sqlToken(stream, state);
  state.previous = stream.current() === ';' ? '' : stream.current();
  return style;
}

function sqlToken(stream: StringStream, state: State): Style {
  const opener = take(stream, /^([eE]?'|"|\$([\p{L}_][\p{L}\p{N}_]*)?\$)/u);
  if (opener) {
    state.closer = opener.replace(/^e/i, '');
    state.backslashEscapes = state.closer !== opener;
    return quoted(stream, state);
  }
  if (stream.match(/^\$[\p{L}_][\p{L}\p{M}\p{N}_]*/u) || stream.match(/^\{\{[^{}]*\}\}/)) {
    return VARIABLE;
  }
  if (stream.match(/^(0x[\da-f_]+|(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(e[-+]?\d+)?)/i)) {
    return 'number';
  }
  if (stream.match(WORD)) {
    return wordStyle(stream, state.previous);
  }
  if (stream.match(/^(::|<<|[-+*/%<>=!|&^~@])/)) {
    return 'operator';
  }
  stream.next();
  return null;
}

function wordStyle(stream: StringStream, previous: string): Style {
  const word = stream.current();
  const [lower, capitals] = [word.toLowerCase(), word === word.toUpperCase()];
  if (!previous && stream.match(/^\s*<</, false)) {
    return 'variableName.definition';
  }
  if (previous !== '.' && (KEYWORDS.has(lower) || (capitals && SOFT_KEYWORDS.has(lower)))) {
    return 'keyword';
  }
  const isType = previous !== '.' && TYPES.has(lower) && (capitals || previous === '::' || stream.match(/^\s*'/, false));
  return isType || stream.peek() === '(' ? BUILTIN : null;
}

function quoted(stream: StringStream, state: State): Style {
  const style = state.closer === '"' ? 'string.special' : 'string';
  while (!stream.eol()) {
    if (state.closer.length === 1 && stream.match(state.closer.repeat(2))) {
      continue;
    }
    if (stream.match(state.closer)) {
      state.closer = '';
      break;
    }
    if (stream.next() === '\\' && state.backslashEscapes) {
      stream.next();
    }
  }
  return style;
}

function blockComment(stream: StringStream, state: State): Style {
  while (state.comments > 0 && !stream.eol()) {
    if (stream.match('/*')) {
      state.comments++;
    } else if (stream.match('*/')) {
      state.comments--;
    } else {
      stream.next();
    }
  }
  return 'comment';
}

/** The magics that take more than the words of their line. */
const BODIES = new Map<string, Reader>([
  ['sql', sql],
  ['check', sql],
  ['agent', prose],
  ['context', prose],
  ['report', markdown]
]);

function beginMagic(magic: string, state: State): Style {
  const name = magic.replace(/^%+/, '');
  const body = BODIES.get(name) ?? (magic.startsWith('%%') ? prose : undefined);
  state.previous = '';
  state.body = body ?? state.body;
  state.line = body ? flags : name === 'memory' ? prose : words;
  return MAGIC;
}

/** Reads the flags before a magic's body. */
function flags(stream: StringStream, state: State): Style {
  if (stream.eatSpace()) {
    return null;
  }
  if (stream.match(OPTION)) {
    state.previous = stream.current();
    return FLAG;
  }
  const mayBeValue = state.previous !== '' && !stream.match(/^(select|from|with)\b/i, false);
  state.previous = '';
  if (mayBeValue) {
    return argument(stream);
  }
  state.line = null;
  return state.body(stream, state);
}

function words(stream: StringStream): Style {
  if (stream.eatSpace()) {
    return null;
  }
  if (/(^|\s)$/.test(before(stream))) {
    if (stream.match(/^--(\s.*|$)/)) {
      return 'comment';
    }
    if (stream.match(OPTION)) {
      return FLAG;
    }
  }
  return argument(stream);
}

/** A quote counts only at the start of a word, so O'Neil.csv opens no string. */
function argument(stream: StringStream): Style {
  if (stream.match(PLACEHOLDER)) {
    return VARIABLE;
  }
  if (stream.match(/^=?("([^"]|"")*"?|'([^']|'')*'?)/)) {
    return 'string';
  }
  stream.match(/^.[^\s{=]*/);
  return null;
}

function prose(stream: StringStream): Style {
  if (stream.match(PLACEHOLDER)) {
    return VARIABLE;
  }
  stream.match(/^(\\\{\{|[^])[^{\\]*/);
  return null;
}

const BLOCKS = new Map<string, Reader>([
  ['sql', sql],
  ['finding', markdown],
  ...['chart', 'load', 'format', 'table', 'tiles'].map((name): [string, Reader] => [name, words])
]);

function markdown(stream: StringStream, state: State): Style {
  const fence = stream.sol() && !state.fence ? take(stream, /^\s*(`{3,}(?!.*`)|~{3,})/).trim() : '';
  if (fence) {
    state.fence = fence;
    state.body = BLOCKS.get(take(stream, /^\s*\w*/).trim().toLowerCase()) ?? prose;
    state.line = words;
    return MAGIC;
  }
  if (stream.match(PLACEHOLDER)) {
    return VARIABLE;
  }
  if (/^#{1,6}\s/.test(stream.string)) {
    prose(stream);
    return 'heading1';
  }
  if (stream.sol() && stream.match(/^\s*([-*+>]|\d+[.)])(?=\s)/)) {
    return 'quote';
  }
  const inline = INLINE.find(([pattern]) => stream.match(pattern));
  if (!inline) {
    stream.match(/^(\\\{\{|\\.|\w+|[^])/);
  }
  return inline?.[1] ?? null;
}

const INLINE: [RegExp, string][] = [
  [/^`[^`]+`/, 'monospace'],
  [/^\*\*[^*{]+\*\*/, 'strong'],
  [/^(\*[^*\s{][^*{]*\*|_[^_\s{][^_{]*_\b)/, 'emphasis'],
  [/^\[[^\]{]*\]\([^)]*\)/, 'link']
];

const startState = (): State => ({
  body: sql,
  line: null,
  closer: '',
  backslashEscapes: false,
  comments: 0,
  previous: '',
  fence: ''
});

export const cellSyntax: StreamParser<State> = {
  name: 'scaup',
  startState,
  token(stream, state) {
    if (stream.sol() && state.line) {
      state.line = null;
      state.previous = '';
    }
    // A fence ends its block whatever is still open in it.
    if (stream.sol() && state.fence && stream.match(new RegExp(`^\\s*${state.fence}+\\s*$`))) {
      Object.assign(state, startState(), { body: markdown });
      return MAGIC;
    }
    return (state.line ?? state.body)(stream, state);
  },
  languageData: { commentTokens: { line: '--', block: { open: '/*', close: '*/' } } }
};
