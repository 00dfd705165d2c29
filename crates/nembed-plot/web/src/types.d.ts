/** The number of one of the page's blobs. */
type BlobId = number;

/** What `src/page/contents.rs` writes. */
interface Manifest {
  title: string;
  /** The samples on the page, and in the input. */
  count: number;
  total: number;
  perRow: number;
  /** Whether counts are colored after scaling each sample to the median depth. */
  normalize: boolean;
  views: ViewEntry[];
  names?: BlobId;
  /** The input's row numbers, where the page shows a subset of unnamed samples. */
  rows?: BlobId;
  columns: { name: string; kind: "classes" | "numbers" | "angles" | "texts"; blobs: BlobId[] }[];
  features?: SourceEntry | null;
  /** The words of the texts, and of the samples' names if those are sentences. */
  words?: SourceEntry | null;
  /** Every sample's nearest neighbor, then every sample's second nearest, and so on. */
  neighbors: BlobId[];
  /** How many true neighbors a sample has. The page may hold fewer. */
  neighborhood: number;
  palette: string[];
  ramp: string[];
  ring: string[];
  /** What was left out to meet the size limit. */
  notes: string[];
}

/** `nembed::explain::Contrast`. */
type Contrast = "rate_ratio" | "standardized_difference" | "standardized_excess" | "word_ratio";

interface SourceEntry {
  total: number;
  named: boolean;
  contrast: Contrast;
  /** Only counts have depths. */
  depths: BlobId | null;
  /** Only words have these: each text's number of distinct words, and the share from which a word is commonplace. */
  lengths: BlobId | null;
  commonplace: number | null;
  blocks: BlobId[];
}

interface ViewEntry {
  title: string;
  dims: number;
  remark: string | null;
  /** The range of each axis that is in view at the start, and how many far samples that leaves out. */
  bounds: [number, number][];
  far: number;
  positions: BlobId;
  recall?: BlobId;
  novelty?: BlobId;
  scores: [string, number][];
  space: string;
  history: [number, number][];
  settings: string;
}

/** A map, with one array per axis. */
interface Layout extends ViewEntry {
  axes: Float32Array[];
}

/** A code past the last class is a missing label. */
interface Classes {
  kind: "classes";
  name: string;
  classes: string[];
  codes: Uint32Array;
  /** The classes' names where room is short. They are distinct. */
  short: string[];
  /** Whether the classes only have numbers, as clusters do. */
  numbered?: boolean;
  /** The code of the samples that a clustering left out. */
  unassigned?: number | null;
  /** Each class's color, where these are not the palette's. */
  colors?: string[] | null;
}

/** A text for each sample, such as its document. */
interface Texts {
  kind: "texts";
  name: string;
  texts: string[];
}

interface Numbers {
  kind: "numbers" | "angles";
  name: string;
  /** One array for all maps, or one for each. */
  values: (Float32Array | Float64Array)[];
  /** The range of the colors, where it does not depend on the values. */
  range?: [number, number];
  /** Whether the ramp is logarithmic. */
  log?: boolean;
  /** The counts, if the values are their normalized levels. Zeros stay in the background. */
  counts?: Float32Array;
  /** What the numbers mean. */
  about?: string;
}

type Variable = Classes | Numbers;

interface Feature {
  name: string;
  /** Its column in the input. */
  column: number;
  /** What to add to its stored values. */
  offset: number;
  /** The samples in which it is not zero, and their stored values. */
  load(): Promise<{ samples: Uint32Array; values: Float32Array }>;
}

/** What groups of samples are told apart by: the input's features, or the words of its texts. */
interface Source {
  features: Feature[];
  total: number;
  contrast: Contrast;
  /** Each sample's total, if the features are counts. */
  depths: Float32Array | null;
  /** What rates are measured against: the depths, or each text's number of distinct words. */
  exposures: Float32Array | null;
  commonplace: number;
}

type SourceName = "features" | "words";

interface Dataset extends Source {
  manifest: Manifest;
  count: number;
  layouts: Layout[];
  nameOf(sample: number): string;
  labels: Variable[];
  /** Depth, recall and novelty. */
  measures: Numbers[];
  texts: Texts[];
  neighbors: Uint32Array[];
}

/** A group of samples that has a name on the map. */
interface Region {
  code: number;
  size: number;
  /** A few of its samples, spread over all of them. */
  members: number[];
  /** Its class, and the features that set it apart. Either may be empty. */
  name: string;
  description: string;
}

/** A variable as colors. */
interface Coloring {
  /** The colors of the classes, or of the ramp. */
  colors: string[];
  /** The labels of the ramp's start, middle and end. */
  ticks: string[];
  /** A sample's index into `colors` in one map, or -1 if it stays in the background. */
  indexOf(sample: number, layout: number): number;
  /** Whether later colors are drawn over earlier ones. */
  ordered?: boolean;
}

type Point = [number, number];

interface State {
  variable: Variable | null;
  /** The label column of classes that was last shown. */
  classes: Classes | null;
  /** The names that the reader has given to selections. */
  given: Classes | null;
  /** What the map's regions are named by. */
  naming: SourceName | "classes" | "none";
  /** The named regions: the largest, then their parts, and so on. */
  regions: Region[][];
  /** How many levels of regions the reader has zoomed in far enough to see. */
  levels: number;
  /** The earlier selections and names, the latest last. */
  past: Pick<State, "selection" | "given">[];
  /** The classes of `variable` that are shown; all of them if it is empty. */
  isolated: Set<number>;
  /** The selected samples, ascending. */
  selection: number[];
  /** Whether the samples outside the selection are faded. */
  fade: boolean;
  /** The inspected and the hovered sample, or -1. */
  focus: number;
  hover: number;
  /** The map that was last used. */
  active: number;
  lasso: boolean;
  theme: { dark: boolean; ground: string; ink: string; muted: string; faint: string; accent: string; font: string };
}
