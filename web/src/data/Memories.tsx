import { Check, Plus, Trash2, Users } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Schemas } from "../api/client";
import type { Source } from "../api/sources";
import { counted } from "../lib/words";
import { ActionButton, Confirm, Item, Items, Section, useDialog, useMore } from "../manage";
import { Badge, Button, FormDialog, IconButton, Loaded, TextArea, toast } from "../ui";
import {
  approveMemory,
  forgetLesson,
  forgetMemory,
  publish,
  remember,
  unpublish,
  useRemembered,
} from "./remembered";

type Memory = Schemas["Memory"];
type Lesson = Schemas["Lesson"];
type Publication = Schemas["Publication"];

export function Memories({ source }: { source: Source }) {
  return (
    <Loaded query={useRemembered(source)} lines={6}>
      {(remembered) => <Lists source={source} {...remembered} />}
    </Loaded>
  );
}

interface ListsProps {
  source: Source;
  memories: Memory[];
  lessons: Lesson[];
  publications: Publication[];
}

function Lists({ source, memories, lessons, publications }: ListsProps) {
  const { dialog, open, close } = useDialog();
  const publicationOf = (id: string) => publications.find((it) => it.id === id);

  const stateOf = (id: string) => {
    const publication = publicationOf(id);
    if (!publication) return null;
    return publication.published ? <Badge tone="good">Published</Badge> : <Badge>Offered</Badge>;
  };
  const publishButton = (id: string) => (
    <ActionButton
      icon={Users}
      action={() => publish(source, id)}
      done={source.can_manage ? "Published" : "Offered to those who manage this source"}
    >
      {source.can_manage ? "Publish" : "Offer to everyone"}
    </ActionButton>
  );
  const forgetButton = ({ id, text }: Memory | Lesson, forget: (id: string) => Promise<void>) => {
    const confirm = (
      <Confirm
        title="Forget this?"
        quote={text}
        verb="Forget"
        action={() => forget(id)}
        done="Forgotten"
        onClose={close}
      >
        {publicationOf(id)?.published
          ? "Your own copy goes. The published one stays."
          : "Your answers will no longer use it."}
      </Confirm>
    );
    return (
      <IconButton small icon={Trash2} label={`Forget ${text}`} onClick={() => open(confirm)} />
    );
  };

  const memory = (it: Memory) => (
    <Item
      key={it.id}
      title={it.text}
      badges={it.approved ? stateOf(it.id) : <Badge tone="warn">Proposed</Badge>}
      actions={
        <>
          {!it.approved && (
            <ActionButton icon={Check} action={() => approveMemory(it.id)} done="Remembered">
              Approve
            </ActionButton>
          )}
          {it.approved && it.kind === "fact" && !publicationOf(it.id) && publishButton(it.id)}
          {forgetButton(it, forgetMemory)}
        </>
      }
    >
      {!it.approved && (
        <p className="muted small">The model proposed this. It is not used until you approve it.</p>
      )}
    </Item>
  );

  const lesson = (it: Lesson) => (
    <Item
      key={it.id}
      title={it.text}
      badges={it.retired ? <Badge>Retired</Badge> : stateOf(it.id)}
      actions={
        <>
          {!it.retired && !publicationOf(it.id) && publishButton(it.id)}
          {forgetButton(it, forgetLesson)}
        </>
      }
    >
      <p className="muted small">
        {it.questions[0] && `Learned from “${it.questions[0]}” · `}
        Helped {counted(it.helped, "answer")}, harmed {it.harmed.toLocaleString()}
      </p>
    </Item>
  );

  const publication = ({ id, kind, text, published, offered_by }: Publication) => {
    const verb = published ? "Unpublish" : source.can_manage ? "Decline" : "Withdraw";
    const confirm = (
      <Confirm
        title={`${verb} this ${kind}?`}
        quote={text}
        verb={verb}
        action={() => unpublish(source, id)}
        done="It is off the list"
        onClose={close}
      >
        Other people’s answers will not use it. Its author keeps their own copy, if they have one.
      </Confirm>
    );
    const actions = (source.can_manage || !published) && (
      <>
        {source.can_manage && !published && publishButton(id)}
        <Button small variant="ghost" onClick={() => open(confirm)}>
          {verb}
        </Button>
      </>
    );
    return (
      <Item
        key={id}
        title={text}
        badges={!published && <Badge tone="warn">Waiting</Badge>}
        actions={actions}
      >
        <p className="muted small">
          {kind === "lesson" ? "A lesson" : "A fact"}
          {offered_by && `, offered by ${offered_by}`}
        </p>
      </Item>
    );
  };

  const add = (about?: Source) => (
    <Button icon={Plus} onClick={() => open(<MemoryForm source={about} onClose={close} />)}>
      Add a {about ? "fact" : "preference"}
    </Button>
  );
  const ofKind = (kind: Memory["kind"]) => memories.filter((it) => it.kind === kind);
  return (
    <>
      <Section
        title="Your facts"
        description={`What you have told Querent about ${source.name}. Only your own answers use them.`}
        actions={add(source)}
      >
        <List empty="None yet. In a conversation, start with “Remember that…”">
          {ofKind("fact").map(memory)}
        </List>
      </Section>
      <Section
        title="Your preferences"
        description="How you like your answers, from every source."
        actions={add()}
      >
        <List empty="None yet. In a conversation, start with “I prefer…”">
          {ofKind("preference").map(memory)}
        </List>
      </Section>
      <Section
        title="Your lessons"
        description="What Querent learned when a query was repaired, or when you corrected one."
      >
        <List empty="None yet. They are learned as you ask and correct.">
          {lessons.map(lesson)}
        </List>
      </Section>
      <Section
        title="Published for everyone"
        description="Facts and lessons that serve all who ask this source. Those who manage it decide."
      >
        <List empty="Nothing is published or offered.">
          {publications.toSorted((a, b) => +a.published - +b.published).map(publication)}
        </List>
      </Section>
      {dialog}
    </>
  );
}

function List({ empty, children }: { empty: string; children: ReactNode[] }) {
  const [shown, more] = useMore(children, 20);
  return (
    <>
      <Items empty={empty}>{shown}</Items>
      {more}
    </>
  );
}

function MemoryForm({ source, onClose }: { source?: Source; onClose: () => void }) {
  const [text, setText] = useState("");
  return (
    <FormDialog
      title={source ? "Add a fact" : "Add a preference"}
      description="It is kept word for word, and nobody else sees it."
      submitLabel="Remember"
      onSubmit={() => remember(text, source).then(() => toast("Remembered"))}
      onClose={onClose}
    >
      <TextArea
        label={source ? "Fact" : "Preference"}
        placeholder={source ? "Status 3 means cancelled." : "I prefer amounts in euros."}
        required
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </FormDialog>
  );
}
