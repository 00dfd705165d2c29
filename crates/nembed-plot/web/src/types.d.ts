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
  columns: ColumnEntry[];
  /** The names of the columns that have a part to play. */
  roles: Record<"given" | "split" | "time" | "track", string | null>;
  /** The names of columns that are levels of the same clusters, the coarsest first. */
  hierarchies: string[][];
  /** The fitted map beneath placed samples. Its positions follow theirs. */
  reference?: { count: number; total: number; columns: ColumnEntry[]; novel: BlobId; summary: string };
  /** Which of several maps to use, and for each score the maps that are best or nearly so. */
  verdict: { sentence: string; best: [score: string, maps: number[]][] } | null;
  /** What the features' colors are measured in. */
  unit: string;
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

interface ColumnEntry {
  name: string;
  kind: "classes" | "numbers" | "levels" | "angles" | "texts";
  unit: string;
  about: string;
  blobs: BlobId[];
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
  /** The same, and after the samples any reference. */
  drawn: Float32Array[];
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
  /** What the classes mean. */
  about?: string;
  /** The engine's name for each cluster, by its top features or words. */
  descriptions?: Partial<Record<SourceName, string[]>> | null;
  /** Each cluster's row of the table of clusters, and what speaks against it. */
  profiles?: ({ facts: [string, string][]; warning: string } | null)[] | null;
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
  /** Whether zeros stay in the background. */
  hasAbsences?: boolean;
  /** The counts, if the values are their normalized levels. */
  counts?: Float32Array;
  /** What the numbers are measured in, and what they mean. */
  unit?: string;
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
  /** The reader's names that the page was made with. */
  given: Classes | null;
  /** What tells this map, and those names, from others that the browser keeps names for. */
  mapKey: string;
  givenKey: string;
  split: Classes | null;
  time: Numbers | null;
  /** Pairs of samples that follow each other on a track. */
  links: Uint32Array;
  hierarchies: Classes[][];
  reference: Reference | null;
}

interface Reference {
  /** Its samples on the page, and in the model. */
  count: number;
  total: number;
  labels: Classes[];
  /** The placed samples that are novel, and a sentence on how many they are. */
  novel: Uint32Array;
  summary: string;
}

/** The classes of one column that are shown alone, or else that are hidden. A missing label has no name. */
interface Filter {
  names: Set<string | undefined>;
  isolates: boolean;
}

/** What a selection is compared with. */
interface Side {
  name: string;
  has(sample: number): boolean;
}

/** What undoing restores. */
type Step = Pick<State, "selection" | "given" | "filters" | "against">;

/** A group of samples that has a name on the map. */
interface Region {
  code: number;
  size: number;
  /** A few of its samples, spread over all of them. */
  members: number[];
  /** Its class, and the features that set it apart. Either may be empty. */
  name: string;
  description: string;
  /** Whether it is known to have a place of its own, as a cluster has and a batch need not. */
  isCompact: boolean;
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
  /** The level of `classes`, and the level that is named before any zoom. */
  ownLevel: number;
  firstLevel: number;
  /** How many levels from there on the reader has zoomed in far enough to see. */
  levels: number;
  /** The classes by which a reference is colored. */
  beneath: Classes | null;
  /** The steps to undo and to redo, the next one last. */
  past: Step[];
  future: Step[];
  filters: Map<Classes | "given", Filter>;
  /** The first and the last time that are shown, unless all are. */
  span: [number, number] | null;
  /** 1 for each sample that the filters and the span leave in view, unless they leave all. */
  shown: Uint8Array | null;
  /** The column with a panel for each class. */
  split: Classes | null;
  paths: boolean;
  /** What the reader has chosen to compare selections with. */
  against: Side | null;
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
