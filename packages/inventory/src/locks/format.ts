import type { EcosystemId } from '@assay/api';
import type { Direct, Node } from '../graph.ts';
import type { Origin, Project } from '../inventory.ts';
import type { Source } from '../source.ts';

/** One package in a lock file, under its real name. Several entries may have the same name and version. */
export interface Entry extends Node {
  line: number;
  /** See Placement. */
  file?: string;
  /** The lock file's own key for it. */
  ref?: string;
  /** Missing for a registry's package. An entry that has one is never looked up at a version. */
  origin?: Origin;
  /** In place of the origin's usual reason. */
  reason?: string;
  /** How the report names it when it is not checked, if not by `name`. */
  written?: string;
}

export interface Lock {
  entries: Entry[];
  /** What the project and its workspaces ask for. Missing when neither the file nor a manifest beside it tells. */
  direct?: Direct[];
  /** The project and its workspaces, where they are named. */
  projects?: Pick<Project, 'name' | 'version'>[];
  /** The folders of the workspaces whose manifests it locks too, from its own folder. */
  workspaces?: string[];
}

export interface Format {
  /** The usual name of its files. */
  id: string;
  ecosystem: EcosystemId;
  /** Matches the end of the path of a file that is in this format by its name. */
  fileName: RegExp;
  /** Matches the start of a file that may be in this format, whatever its name. It must be cheap. */
  marker: RegExp;
  /** Whether the content is in this format. Without it, the format is not JSON and the marker decides. */
  recognises?: (source: Source) => boolean;
  /** Throws FileFault for a file that is damaged or cut short. */
  read: (source: Source) => Lock;
}
