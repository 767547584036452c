import { useEffect, useState } from 'preact/hooks';
import { droppedFiles, type Dropped } from '../lib/dropped.ts';

type Take = (list: () => Dropped[] | Promise<Dropped[]>) => void;

const holdsFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files');

/** Takes a drop anywhere on the page, since the browser would leave the page for a file that missed its mark. */
function useDrop(onFiles: Take): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const listen = (type: 'dragover' | 'dragleave' | 'drop') =>
      addEventListener(
        type,
        (event) => {
          if (!holdsFiles(event)) return;
          event.preventDefault();
          setOver(type === 'dragover');
          if (type === 'drop') onFiles(() => droppedFiles(event.dataTransfer as DataTransfer));
        },
        { signal: listening.signal },
      );
    (['dragover', 'dragleave', 'drop'] as const).forEach(listen);
    return () => listening.abort();
  }, [onFiles]);
  return isOver;
}

/** `onFiles` must list the files at once, while the browser still has them. */
export function DropZone({ onFiles }: { onFiles: Take }) {
  const isOver = useDrop(onFiles);
  return (
    <label class={isOver ? 'drop over' : 'drop'}>
      <span>
        Or drop an SBOM, lock files or a project’s folder here, or <u>choose files</u>
      </span>
      <small class="muted">They are read in this browser. Only what identifies each package is sent.</small>
      <input
        class="unseen"
        type="file"
        multiple
        onChange={({ currentTarget: input }) => {
          const files = [...(input.files ?? [])];
          input.value = ''; // So that the same file can be chosen again.
          if (files.length > 0) onFiles(() => files.map((file) => ({ path: file.name, file })));
        }}
      />
    </label>
  );
}
