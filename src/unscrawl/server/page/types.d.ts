// The shapes that the page's modules share. Only tsc reads this file.

export type Point = [number, number];
/** Left, top, right and bottom, in a sheet's coordinates: the picture's pixels, or the ink's. */
export type Box = [number, number, number, number];
export type Stroke = Point[];
export type Formats = Partial<Record<string, string>>;

export interface Alternative {
  latex: string;
  confidence: number;
}

export interface ReadSymbol extends Alternative {
  box: Box;
  position: number;
  alternatives: Alternative[];
}

/** The answer of /api/read with `details`. */
export interface Reading {
  confidence: number;
  symbols: ReadSymbol[];
  lines: { markdown: string; box: Box; confidence: number }[];
  unread: Box[];
  formats: Formats;
  drafts: string[];
  characters: Partial<Record<string, string>>;
}

export interface Pin {
  box: Box;
  /** Which of the symbols that have this box, from 0. */
  nth: number;
  latex: string;
}

/** What was typed: Markdown for the line at `box`, or with no box LaTeX for the whole sheet. */
export interface Edit {
  id: string;
  text: string;
  box: Box | null;
  /** The sheet's `ink`, or the line as it was read. Null once the edit has been set aside. */
  basis: string | null;
}

/** A drawing, or one page of a file. */
export interface Sheet {
  id: string;
  name: string;
  origin: { file: string; page: number; count: number } | null;
  strokes: Stroke[];
  crop: Box | null;
  /** Degrees clockwise. */
  turn: number;
  /** Renewed whenever the strokes, the crop or the turn change. */
  ink: string;
  pins: Pin[];
  edits: Edit[];
}

export interface Picture {
  image: Blob;
  thumbnail: Blob;
  size: Point;
  /** The file's own coordinates of the picture's sides. */
  box: Box;
}

/** How the server dealt with a sheet when it had this `key` and `ink`. */
export interface Answer {
  key: string;
  ink: string;
  reading?: Reading;
  error?: string;
  /** Whether the error is only that nothing is written there. */
  blank?: boolean;
}

export interface TypesetLine {
  parts: { text?: string; mathml?: string }[];
  error?: string;
}

export interface Typeset {
  key: string;
  formats: Formats;
  /** By their Markdown. */
  lines: Map<string, TypesetLine>;
  error?: string;
  /** Whether the server never judged it, so that it is worth asking again. */
  unanswered?: boolean;
}

/** A line as it is shown. */
export interface Line {
  box: Box;
  confidence: number;
  /** Its Markdown as it was read, which is empty for writing that was not. */
  read: string;
  text: string;
  edit?: Edit;
}

/** A file whose pages have not been counted yet. */
export interface Upload {
  id: string;
  name: string;
  /** Whether to turn to its first page. */
  show: boolean;
}

/** What Undo brings back. */
export interface Work {
  sheets: Sheet[];
  selected: string;
}

export type Tool = "pen" | "eraser" | "move";

/** A point of a sheet, turned, is drawn at `scale` times itself plus `x` and `y`. */
export interface Camera {
  x: number;
  y: number;
  scale: number;
}

/** A gesture that has not ended. */
export interface Draft {
  stroke?: Stroke;
  erased?: Stroke[];
  crop?: Box;
}

export interface State extends Work {
  past: Work[];
  future: Work[];
  /** Names a run of changes that undo as one. */
  run: string | null;

  uploads: Upload[];
  files: Partial<Record<string, Blob>>;
  /** These two are by sheet. */
  pictures: Partial<Record<string, Picture>>;
  answers: Partial<Record<string, Answer>>;
  /** The keys of sheets, and the ids of uploads, that were cancelled. */
  stopped: string[];
  typeset: Typeset | null;

  key: string;
  locked: boolean;
  tool: Tool;
  /** Once a pen has been used, what touches the screen is likelier a palm than a finger. */
  penOnly: boolean;
  camera: Camera;
  draft: Draft | null;
  /** The boxes of the line under the pointer, and of the one being corrected. */
  pointed: Box | null;
  correcting: Box | null;
  /** The symbol whose alternatives are open, and the dot that the tap would have drawn. */
  offered: { symbol: ReadSymbol; dot?: Stroke } | null;
  /** The step of decoding that is being replayed. */
  step: number | null;
  notice: { text: string } | null;
  failures: string[];
}

export interface Job {
  key: string;
  /** It must leave the state so that the job is no longer wanted, unless it is aborted. */
  run(signal: AbortSignal): Promise<void>;
}
