import type { ButtonHTMLAttributes, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps extends Omit<ButtonHTMLAttributes, "icon"> {
  icon?: IconName;
  look?: "plain" | "primary" | "quiet";
  /** The name of a button that shows only its icon. */
  label?: string;
}

/** A button. */
export function Button({ icon, look = "plain", label, children, ...rest }: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={`button ${look}${children ? "" : " square"}`}
      aria-label={label}
      title={label}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface CopyProps {
  /** Made only when it is wanted, since it may be large. */
  text(): string;
  label: string;
  /** Shows the label beside the icon. */
  wide?: boolean;
}

/** Puts text on the clipboard, and says so. */
export function CopyButton({ text, label, wide }: CopyProps): JSX.Element {
  const [outcome, setOutcome] = useState<"Copied" | "Not allowed to copy">();
  useEffect(() => {
    const timer = outcome && setTimeout(setOutcome, 1500, undefined);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text()).then(
      () => setOutcome("Copied"),
      () => setOutcome("Not allowed to copy"),
    );
  const icon = outcome === undefined ? "copy" : outcome === "Copied" ? "check" : "error";
  const says = outcome ?? label;
  return wide ? (
    <Button icon={icon} onClick={copy}>
      {says}
    </Button>
  ) : (
    <Button icon={icon} look="quiet" label={says} onClick={copy} />
  );
}
