import type { HistoryEntry, Project } from '@assay/api';
import { Stat } from './basics.tsx';
import { Table } from './table.tsx';

type Exception = NonNullable<HistoryEntry['exception']>;

/** The API leaves a policy's shape to assay.yaml. These are the parts that are shown, under their names there. */
interface PolicyDocument {
  preset?: string;
  thresholds?: Record<string, string | number | boolean>;
  exceptions?: Exception[];
  exclude?: string[];
}

export const scopeOf = ({ id, package: name = 'any package', version }: Exception) =>
  `${id === '*' ? 'Every vulnerability' : id} in ${name}${version ? ` ${version}` : ''}`;

export function Policy({ project }: { project: Project }) {
  const { preset, thresholds = {}, exceptions = [], exclude = [] } = project.policy as PolicyDocument;
  return (
    <section class="card" aria-label="Policy">
      <h2>Policy</h2>
      <dl class="terms">
        <Stat label="Preset">{preset}</Stat>
        <Stat label="Thresholds">
          <span class="facts">
            {Object.entries(thresholds).map(([key, value]) => (
              <code>{`${key}: ${value}`}</code>
            ))}
          </span>
        </Stat>
        {exclude.length > 0 && <Stat label="Left out of scans">{exclude.join(', ')}</Stat>}
        {exceptions.length === 0 && <Stat label="Exceptions">None</Stat>}
      </dl>
      {exceptions.length > 0 && (
        <Table
          label="Exceptions"
          rows={exceptions}
          first={10}
          columns={[
            { title: 'Exception', cell: (exception) => <strong>{scopeOf(exception)}</strong> },
            { title: 'Reason', cell: ({ reason }) => reason },
            { title: 'Expiry', cell: ({ expires }) => <span class="nowrap">{expires}</span> },
          ]}
        />
      )}
    </section>
  );
}

export const Files = ({ project }: { project: Project }) => (
  <section class="card halves" aria-label="Files">
    <h2>Files</h2>
    <Table
      label="Scanned files"
      rows={project.files}
      first={10}
      columns={[
        { title: 'Path', cell: ({ path }) => <code>{path}</code> },
        { title: 'Format', cell: ({ format }) => format },
      ]}
    />
  </section>
);
